"""A command's weights as an .npz file."""

import hashlib
import io
import zipfile

import numpy as np
import pytest
from support.federated import SMALL, check, finals, script

ARRAYS = {"z": np.array([[1, 2], [3, 4]], "f4"), "größe/w": np.array([5], "f4"), "count": np.array(6)}


def npz(save=np.savez, /, *unnamed, **arrays):
    file = io.BytesIO()
    save(file, *unnamed, **arrays)
    return file.getvalue()


def zip_of(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def answering_with(instar, *files):
    """The id of a run's first client chooses its file."""
    for index, contents in enumerate(files):
        (instar.folder / f"{index}.npz").write_bytes(contents)
    body = f"""
path = f"{{spec['clients'][0]['id'] % {len(files)}}}.npz"
json.dump({{"final": {{}}, "weights": path}}, open(sys.argv[2], "w"))
"""
    return script(instar, body)


@pytest.mark.parametrize(
    "contents",
    [
        npz(**ARRAYS),
        npz(np.savez_compressed, **ARRAYS),
        npz(np.savez, *ARRAYS.values()),
        npz(**{**ARRAYS, "z": np.asfortranarray(ARRAYS["z"], ">f2"), "empty": np.ones((0, 3), "f4")}),
        zip_of({"model/": b"", "model/w.npy": npz(np.save, np.arange(1, 7, dtype="f4"))}),
    ],
    ids=["plain", "compressed", "unnamed", "other layouts", "zipped folder"],
)
def test_arrays_are_joined_in_the_order_they_were_saved(instar, contents):
    expected = hashlib.sha256(np.arange(1, 7, dtype="f4").tobytes()).hexdigest()
    assert finals(instar, *answering_with(instar, contents)) == [{"model_sha256": expected}]


def test_a_difference_is_named_by_its_array(instar, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    runs = answering_with(instar, npz(**ARRAYS), npz(**{**ARRAYS, "größe/w": np.array([7], "f4")}))
    (outcome,) = check(instar, {"relation": "client_order"}, runs=runs, code=1).outcomes
    assert "by up to 2, at größe/w[0]; 1 of 6 weights differ" in outcome["detail"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (npz(**ARRAYS)[:-30], "0.npz: its zip data is cut short or damaged"),
        (npz(**ARRAYS).replace(np.float32(3).tobytes(), bytes(4)), "cut short or damaged"),
        (npz(), "0.npz' is not"),
        (npz(w=np.ones(0)), "0.npz' is not"),
        (npz(np.savez, ARRAYS), "'arr_0': holds pickled Python objects"),
        (npz(**ARRAYS, name="LeNet"), "'name': holds text"),
        (zip_of({"0/data.pkl": b"\x80\x02}."}), "torch.save wrote it; use numpy.savez"),
        (zip_of({"config.json": b"{}"}), "'config.json': not a .npy file"),
    ],
    ids=["cut", "changed", "no arrays", "no numbers", "a dict", "text", "torch.save", "other zip"],
)
def test_a_file_that_holds_no_weights_is_refused_with_its_cause(instar, contents, cause):
    config = {**SMALL, "runs": answering_with(instar, contents)}
    assert cause in instar.config("run", config, code=3).report["runs"][0]["error"]
