"""Users' own images give the same data however they were saved, or a message that names the cause."""

import gzip
import io
import pickle
import struct

import numpy as np
import pytest
from support.images import FILES, assert_prepared, idx_bytes

RANDOM = np.random.default_rng(0)
GREY = RANDOM.integers(256, size=(12, 28, 28), dtype=np.uint8)
COLOUR = RANDOM.integers(256, size=(12, 3, 20, 45), dtype=np.uint8)
LABELS = np.arange(12) % 4


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


VAST = with_header("{'descr': '|u1', 'fortran_order': False, 'shape': (99999, 999, 999)}")


def read_arguments(folder, x=GREY, y=LABELS, **test):
    for name, contents in {"x": x, "y": y, "test_x": x, "test_y": y, **test}.items():
        (folder / name).write_bytes(contents if isinstance(contents, bytes) else saved(contents))
    return ("read", *FILES)


def check_reads_as(driver, images, labels, **files):
    data = driver.data(*read_arguments(driver.folder, **files))
    assert data["classes"] == labels.max() + 1
    assert_prepared(data["x"], data["y"], images, labels)
    assert_prepared(data["test_x"], data["test_y"], images, labels)


GREY_FORMS = {
    "uint8": GREY,
    "int64": GREY.astype(np.int64),
    "big-endian": GREY.astype(">u2"),
    "float to 255": GREY.astype(np.float32),
    "float to 1": GREY / 255,
    "float16 to 1": (GREY / 255).astype(np.float16),
    "a hair past 1": (GREY / 255 * 1.0000002).astype(np.float32),
    "from -1 to 1": ((GREY / 255 - 0.5) / 0.5).astype(">f4"),
    "channel first": GREY[:, None],
    "channel last": GREY[..., None],
    "flat": GREY.reshape(12, 784),
    "fortran order": np.asfortranarray(GREY),
    "gzip": gzip.compress(saved(GREY)),
    "gzip in two members": gzip.compress(saved(GREY)[:-10]) + gzip.compress(saved(GREY)[-10:]),
    "version 3": saved(GREY, lambda file, array: np.lib.format.write_array(file, array, (3, 0))),
    "python 2": with_header(
        "{'descr': '|u1', 'fortran_order': False, 'shape': (12L, 28L, 28L), }", GREY.tobytes()
    ),
    "idx": idx_bytes(GREY),
    "idx gzip": gzip.compress(idx_bytes(GREY)),
    "idx float": idx_bytes((GREY / 255).astype(np.float32)),
}
LABEL_FORMS = {
    "float": LABELS.astype(np.float32),
    "column": LABELS[:, None].astype(np.int8),
    "one-hot": np.eye(4)[LABELS],
    "idx": idx_bytes(LABELS.astype(np.uint8)),
    "idx int32": idx_bytes(LABELS.astype(np.int32)),
}


@pytest.mark.parametrize("form", GREY_FORMS)
def test_grey_forms(driver, form):
    check_reads_as(driver, GREY[:, None], LABELS, x=GREY_FORMS[form])


@pytest.mark.parametrize("form", LABEL_FORMS)
def test_label_forms(driver, form):
    check_reads_as(driver, GREY[:, None], LABELS, y=LABEL_FORMS[form])


def test_colour_first_or_last(driver):
    check_reads_as(driver, COLOUR, LABELS, x=COLOUR, test_x=COLOUR.transpose(0, 2, 3, 1))


def test_black_and_white(driver):
    ink = GREY[:, None] > 127
    check_reads_as(driver, ink * np.uint8(255), LABELS, x=ink, test_x=ink.astype(np.uint8))


def test_a_late_grey_pixel_sets_the_scale(driver):
    images = (GREY[:, None] > 127).astype(np.uint8)
    images[-1, 0, -1, -1] = 2
    check_reads_as(driver, images, LABELS, x=images)


def test_labels_keep_their_numbers(driver):
    check_reads_as(driver, GREY[:, None], LABELS + 1, y=LABELS + 1)


SIZES = [(side, 33 - side) for side in range(1, 33)] + [
    (31, 32),
    (32, 31),
    (32, 32),
    (33, 33),
    (64, 64),
    (96, 7),
]


def test_resizing_equals_pillows(driver, driver_release):
    random = np.random.default_rng(2)
    for index, size in enumerate([(1024, 1023), *SIZES, *random.integers(1, 200, size=(12, 2))]):
        images = random.integers(256, size=(2, *size), dtype=np.uint8)
        images[1] = 255 * (images[1] > 40)
        labels = np.arange(2)
        check_reads_as(driver_release if index % 4 else driver, images[:, None], labels, x=images, y=labels)


def with_item(array, index, value):
    changed = array.astype(np.float64)
    changed[index] = value
    return changed


TERABYTES = "{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296, 28)}"
REFUSALS = [
    ("x", b"", "is empty"),
    ("x", b"label,pixel0\n1,0\n", "neither a .npy nor an IDX file"),
    ("x", pickle.dumps(GREY), "neither a .npy nor an IDX file"),
    ("x", saved(GREY, np.savez), "zip archive"),
    ("x", saved(GREY)[:-1], "needs 9408 bytes of data, but it holds 9407; it is cut short"),
    ("x", saved(GREY)[:40], "header is cut short"),
    ("x", saved(GREY) + saved(LABELS), "one array in each file"),
    ("x", gzip.compress(saved(GREY))[:-100], "gzip data is cut short"),
    ("x", gzip.compress(VAST)[:-4] + b"\xff" * 4, "more than the limit of 2.0"),
    ("x", gzip.compress(saved(GREY)) + gzip.compress(bytes(1 << 20)) * 2000, "that its header declares"),
    ("x", gzip.compress(idx_bytes(GREY)) + gzip.compress(bytes(1 << 20)) * 2000, "that its header declares"),
    ("x", with_header(TERABYTES), "but it holds 0"),
    ("x", b"\0\0\x08\x03" + b"\xff" * 12, "but it holds 0"),
    ("x", b"\0\0\x08\x03\0\0", "IDX header is cut short"),
    ("x", np.array([GREY[0], None], dtype=object), "pickled Python objects"),
    ("x", GREY.astype(np.complex64), "unusual type"),
    ("x", np.zeros(3, dtype=[("a", "f4")]), "named fields"),
    ("x", np.zeros((1,) * 9), "more than 8 dimensions"),
    ("x", LABELS, "the shape (12,) is not that of images"),
    ("x", np.zeros((12, 3072), np.uint8), "the shape (12, 3072) is not that of images"),
    ("x", np.zeros((12, 8, 8, 4)), "neither 1 nor 3 channels"),
    ("x", np.zeros((12, 3, 8, 3)), "channels first or last"),
    ("x", GREY[:0], "holds no pixels"),
    ("x", np.zeros((12, 1, 1025), np.uint8), "limit of 1024 pixels a side"),
    ("x", np.zeros((1000001, 1, 1), np.uint8), "limit of 1000000 images"),
    ("x", with_item(GREY, (5, 1, 1), np.nan), "image at index 5 has a pixel that is nan"),
    ("x", (GREY / 255 - 0.1307) / 0.3081, "run from -0.424213 to 2.82149"),
    ("x", GREY / 250, "run from 0 to 1.02"),
    ("x", GREY * np.uint16(257), "run from 0 to 65535"),
    ("test_x", GREY / 255, "from 0 to 1, but those of x from 0 to 255"),
    ("test_x", COLOUR, "3-channel images, but x has 1-channel"),
    ("y", LABELS[:-1], "shape (11,), but x has 12 images"),
    ("y", GREY, "is not that of labels"),
    ("y", np.array(["cat", "dog"] * 6), "holds text"),
    ("y", LABELS - 1, "label at index 0 is -1;"),
    ("y", with_item(LABELS, 3, 0.5), "label at index 3 is 0.5;"),
    ("y", with_item(LABELS, 3, np.nan), "label at index 3 is nan;"),
    ("y", LABELS * 1000, "label at index 1 is 1000;"),
    ("y", with_item(np.eye(4)[LABELS], (2, 0), 1), "row at index 2 is not one-hot"),
    ("y", np.full(12, 7), "every label is 7"),
    ("test_y", LABELS + 1, "has the label 4, which y lacks"),
]


@pytest.mark.parametrize(("name", "contents", "cause"), REFUSALS, ids=[cause for _, _, cause in REFUSALS])
def test_refusals(driver, name, contents, cause):
    message = driver(*read_arguments(driver.folder, **{name: contents}), code=2).err
    assert message.startswith(f"{name}: ") and cause in message and message.count("\n") == 1


def test_what_is_no_small_file_is_refused_unread(driver, tmp_path):
    with open(tmp_path / "large", "wb") as file:
        file.truncate(3 << 30)
    for path, cause in (
        ("large", "larger than the limit"),
        (".", "not a regular file"),
        ("no", "No such file"),
    ):
        assert cause in driver("read", *[path] * 4, code=2).err


@pytest.mark.parametrize("dtype", ["?", "i1", ">i2", "<i4", ">i8", "u1", ">u4", "<u8", "<f2", ">f4", ">f8"])
def test_npy_items_convert_as_numpys_do(driver, tmp_path, dtype):
    bits = np.random.default_rng(3).bytes(6000 * np.dtype(dtype).itemsize)
    items = np.frombuffer(bits, np.uint8) > 99 if dtype == "?" else np.frombuffer(bits, dtype)
    array = np.asfortranarray(items.reshape(10, 20, 30))
    np.save(tmp_path / "in.npy", array)
    driver("copy", "in.npy", "out.npy", code=0)
    with np.errstate(all="ignore"):
        assert np.array_equal(np.load(tmp_path / "out.npy"), array.astype("f8").astype("f4"), equal_nan=True)


@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 0, 3)])
def test_npy_files_are_written_as_numpy_writes_them(driver, tmp_path, shape):
    np.save(tmp_path / "in.npy", np.ones(shape, np.float32))
    driver("copy", "in.npy", "out.npy", code=0)
    assert (tmp_path / "out.npy").read_bytes() == (tmp_path / "in.npy").read_bytes()
