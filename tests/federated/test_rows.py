"""Tables and raw arrays: what a program gets, who holds it, and what is refused."""

import csv

import numpy as np
import pytest
from support.federated import plugin
from support.rows import BY_SITE, HOSPITALS, save_raw, specs_of, table


def shuffle(count):
    return np.random.default_rng(42).permutation(count)


def test_a_table_is_prepared_from_its_training_rows_and_split_by_site(instar):
    (classes, numbers), result = specs_of(instar, table(), table("age"))
    with open(HOSPITALS) as file:
        site, age, pressure, ward, died = np.array(list(csv.reader(file))[1:]).T
    test = shuffle(len(site))[: len(site) // 4]
    train = np.setdiff1d(np.arange(len(site)), test)
    measured = np.c_[age.astype(float), [float(cell or "nan") for cell in pressure]]
    scaled = np.nan_to_num((measured - np.nanmean(measured[train], 0)) / np.nanstd(measured[train], 0))
    x = np.c_[scaled, ward[:, None] == list(dict.fromkeys(ward[train]))]

    holders = [train[site[train] == name] for name in sorted(set(site))]
    assert [client["id"] for client in classes["clients"]] == [0, 1, 2, 3]
    for part, rows in zip([*classes["clients"], classes["test"]], [*holders, test]):
        assert (part["x"].dtype, part["y"].dtype) == (np.float32, np.int64)
        np.testing.assert_allclose(part["x"], x[rows], atol=1e-6)
        np.testing.assert_array_equal(part["y"], died[rows] == "yes")
    assert (classes["num_classes"], classes["task"], classes["num_clients"]) == (2, "classification", 4)

    assert (numbers["num_classes"], numbers["task"]) == (1, "regression")
    np.testing.assert_array_equal(numbers["test"]["y"], age[test].astype(np.float32), strict=True)
    assert "'age' is read as a number to predict" in result.out


def test_a_test_file_gets_the_training_rows_scale_and_values(instar):
    (instar.folder / "a.csv").write_text("size,kind,y\n1,p,10\n3,q,9\n1,p,10\n3,q,9\n")
    (instar.folder / "b.csv").write_text("size,kind,y\n12,new,9\n")
    np.save(instar.folder / "ids.npy", ["b", "a", "a", "a"])
    keys = {"dataset": {"table": "a.csv", "test": "b.csv"}, **BY_SITE, "partition_by": "ids.npy"}
    (spec,), _ = specs_of(instar, keys)
    assert (spec["test"]["x"].tolist(), spec["test"]["y"].tolist()) == ([[10, 0, 0]], [0])
    assert [client["y"].tolist() for client in spec["clients"]] == [[0, 1, 0], [1]]


def test_sites_that_are_spelt_alike_stay_apart_with_a_note(instar):
    (instar.folder / "a.csv").write_text("site,size,y\n10,1,a\n01,2,b\n1,3,a\n10,4,b\n")
    (spec,), result = specs_of(
        instar, {"dataset": {"table": "a.csv", "nominal": "site", "test": "train"}, **BY_SITE}
    )
    assert [client["y"].tolist() for client in spec["clients"]] == [[1], [0], [0, 1]]
    assert "'site' has both '01' and '1'" in result.out


def test_raw_arrays_of_any_shape_and_type_arrive_untouched(instar):
    rng, n = np.random.default_rng(0), 40
    cases = [  # x, y, num_classes, task
        (rng.integers(-(2**62), 2**62, (n, 3)), np.arange(n) % 3 * 2, 5, "classification"),
        (rng.normal(size=(n, 2, 3, 2)).astype(">f2"), rng.normal(size=n), 1, "regression"),
        (np.array(["é" * (1 + k) for k in range(n)]), np.array(["b", "a"] * 20), 2, "classification"),
        (
            np.asfortranarray(rng.random((n, 5)) < 0.5),
            np.eye(4, dtype="u1")[np.arange(n) % 4],
            4,
            "classification",
        ),
        (rng.normal(size=n) * 1j, rng.normal(size=(n, 2)).astype("f4"), 2, "regression"),
        (np.full((n, 16), np.nan), np.arange(3 * n).reshape(n, 3), 3 * n, "classification"),
        (rng.normal(size=(n, 1)), np.array([-1.0, 1.0] * 20), 2, "classification"),
    ]
    ids = rng.choice([30, -2, 7], 30)
    np.save(instar.folder / "ids.npy", ids)
    datasets = [save_raw(instar.folder, x, y, name=str(k)) for k, (x, y, _, _) in enumerate(cases)]
    natural = [{"dataset": each, **BY_SITE, "partition_by": "ids.npy"} for each in datasets]
    (*specs, iid), _ = specs_of(instar, *natural, {"dataset": datasets[0], "num_clients": 3})
    for spec, (x, y, outputs, task) in zip(specs, cases):
        holders = [np.flatnonzero(ids == each) for each in (-2, 7, 30)]
        for part, rows in zip([*spec["clients"], spec["test"]], [*holders, np.arange(30, n)], strict=True):
            np.testing.assert_array_equal(part["x"], x[rows])
            assert (part["x"].shape, part["type"]) == (x[rows].shape, x.dtype.str)
            np.testing.assert_array_equal(part["y"], y[rows], strict=True)
        assert (spec["num_classes"], spec["task"]) == (outputs, task)
    np.testing.assert_array_equal(
        [each["x"] for each in iid["clients"]], np.split(cases[0][0][shuffle(30)], 3)
    )


def test_flat_rows_that_are_read_as_images_get_a_note(instar):
    dataset = save_raw(instar.folder, np.random.default_rng(0).random((40, 16)), np.arange(40) % 2)
    config = {"num_rounds": 1, "num_clients": 2, "dataset_partitions": 2, "model_name": "Linear"}
    assert "add raw: true" not in instar.config("run", {**config, "dataset": dataset}, code=0).out
    result = instar.config("run", {**config, "dataset": {**dataset, "raw": False}}, code=0)
    assert "read as images of 4x4" in result.out and "add raw: true" in result.report["notes"][0]


def test_skewed_partitions_cut_a_numeric_target_into_ranges(instar):
    dataset = save_raw(instar.folder, np.zeros((200, 1)), shuffle(200) + 0.5, 20)
    keys = {"data_distribution": "pathological", "classes_per_partition": 1, "num_clients": 3}
    (spec,), _ = specs_of(instar, {"dataset": dataset, **keys})
    assert [len(set(client["y"] // 20)) for client in spec["clients"]] == [1, 1, 1]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        (
            {**table(), "partition_by": "sit"},
            "'sit', which is no column; the columns to choose from start with 'site'",
        ),
        ({**table(), "partition_by": "died"}, "the label, or left out"),
        ({**table(), "partition_by": "pressure"}, "data row 6 has no 'pressure'"),
        ({**table(), "partition_by": "x.npy"}, "one id for each of the 240 rows"),
        ({**table(), "num_clients": 5}, "the natural partition has only 4"),
        ({**table(), "attacks": [plugin("sign_flip", [4])]}, "ids are 0 to 3"),
        ({**table(), "clients_per_round": 5}, "there are only 4 clients"),
        ({**table(), "model_name": "LeNet"}, "takes only images"),
        ({**table(), "attacks": [plugin("backdoor", patch_size=5)]}, "lower patch_size"),
        ({**table("age"), "attacks": [plugin("label_flip")]}, "the target is a number"),
        ({**table("age"), "attacks": [plugin("little_is_enough_backdoor", [0])]}, "the target is a number"),
        ({**table("age"), "metrics": ["per_client"]}, "the target is a number"),
        (table(task="regression"), "which is no number"),
        (table(ignore=["age", "pressure", "ward"]), "no column is left"),
        (table(test=1.5), "test must be a share"),
        (table(ignor="age"), "did you mean 'ignore'"),
        ({"dataset": table()["dataset"], "partition_by": "site"}, "needs data_distribution: natural"),
        ({"dataset": "digits", **BY_SITE}, "has no columns"),
        ({"raw": (np.ones((9, 2)), np.ones(9))}, "the same target"),
        ({"raw": (np.ones((9, 2)), np.r_[np.arange(8.0), np.nan])}, "NaN or infinite"),
        ({"raw": (np.full((9, 2), np.nan), np.arange(9) % 2)}, "no finite float32"),
        ({"raw": (np.ones((9, 0)), np.arange(9) % 2)}, "holds no rows"),
        ({"raw": (np.ones((9, 2), object), np.arange(9) % 2)}, "pickled Python objects"),
        ({"raw": (np.array(list("abcdefghi")), np.arange(9) % 2)}, "needs real numbers"),
        ({"raw": (np.ones((9, 2)), np.arange(18.0).reshape(9, 2))}, "use framework: python"),
    ],
)
def test_a_mistake_names_its_cause(instar, keys, complaint):
    np.save(instar.folder / "x.npy", [1, 2])
    if "raw" in keys:
        keys = {"dataset": save_raw(instar.folder, *keys["raw"]), "num_clients": 2}
    assert complaint in instar.config("run", keys, code=2).err
