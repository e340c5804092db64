import pytest
from support.programs import ASAN, ROOT, environment


@pytest.fixture(autouse=True)
def as_a_user(monkeypatch, tmp_path):
    """In an empty folder, with the program under the sanitizers."""
    (tmp_path / "tmp").mkdir()
    own = {"INSTAR_PROGRAM": ASAN / "instar", "PYTHONPATH": ROOT / "python", "TMPDIR": tmp_path / "tmp"}
    for name, text in environment(**own).items():
        monkeypatch.setenv(name, text)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.chdir(tmp_path)
