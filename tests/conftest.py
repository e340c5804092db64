import pytest

pytest.register_assert_rewrite("support")

from support.programs import ASAN, RELEASE, TSAN, Instar  # noqa: E402


@pytest.fixture
def instar(tmp_path):
    """Under AddressSanitizer and UndefinedBehaviorSanitizer: the default for a test."""
    return Instar(ASAN, tmp_path)


@pytest.fixture
def instar_release(tmp_path):
    """For tests that train a lot or limit memory."""
    return Instar(RELEASE, tmp_path)


@pytest.fixture
def instar_tsan(request, tmp_path):
    assert request.node.get_closest_marker("tsan"), "mark this test `tsan`, or `--quick` will run it"
    return Instar(TSAN, tmp_path)


def pytest_itemcollected(item):
    """Marks the tests that take the fixture, or its name as a parameter."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else []
    if "instar_tsan" in [*item.fixturenames, *(each for each in parameters if isinstance(each, str))]:
        item.add_marker("tsan")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        count = {kind: len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")}
        skipped = f", {count['skipped']} skipped" if count["skipped"] else ""
        print(f"{count['passed']} passed, {count['failed'] + count['error']} failed{skipped}")
