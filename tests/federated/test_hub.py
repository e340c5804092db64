"""Hub data sets, from local folders in the Hub's layout."""

import sys

import numpy as np
import pytest
from support.frameworks import need
from support.rows import specs_of

RNG = np.random.default_rng(0)
TEXTS = ["goal goal", "market up today", "goal today", "market"] * 5


@pytest.fixture
def offline(tmp_path):
    return {"HF_HOME": tmp_path / "hf", "HF_HUB_OFFLINE": 1, "HF_DATASETS_OFFLINE": 1}


def publish(folder, split, columns, features):
    import datasets

    (folder / "data").mkdir(parents=True, exist_ok=True)
    rows = datasets.Dataset.from_dict(columns, datasets.Features(features))
    rows.to_parquet(folder / "data" / f"{split}-00000-of-00001.parquet")


def test_femnist_is_grey_resized_held_out_and_split_by_writer(instar, offline):
    need("datasets", "PIL")
    import datasets
    from PIL import Image

    images = [Image.fromarray(each) for each in RNG.integers(0, 256, (30, 28, 28), np.uint8)]
    writers, labels = RNG.choice(["f2", "f0", "f1"], 30), np.arange(30) % 3
    features = {
        "image": datasets.Image(),
        "writer_id": datasets.Value("string"),
        "hsf_id": datasets.Value("int64"),
        "character": datasets.ClassLabel(num_classes=3),
    }
    columns = {"image": images, "writer_id": writers, "hsf_id": labels * 0, "character": labels}
    publish(instar.folder / "flwrlabs/femnist", "train", columns, features)
    keys = {"dataset": "femnist", "data_distribution": "natural", "num_clients": 2}
    (spec,), _ = specs_of(instar, keys, **offline)

    order = np.random.default_rng(786).permutation(30)
    test, train = order[:3][np.random.default_rng(42).permutation(3)], order[3:]
    x = np.array([each.resize((32, 32), Image.Resampling.BILINEAR) for each in images])[:, None] / 127.5 - 1
    holders = [train[writers[train] == name] for name in ("f0", "f1")]
    for part, rows in zip([*spec["clients"], spec["test"]], [*holders, test], strict=True):
        np.testing.assert_allclose(part["x"], x[rows], atol=1e-6)
        np.testing.assert_array_equal(part["y"], labels[rows])


def publish_news(folder):
    import datasets

    features = {"text": datasets.Value("string"), "label": datasets.ClassLabel(num_classes=2)}
    publish(folder, "train", {"text": TEXTS, "label": [0, 1] * 10}, features)
    publish(folder, "validation", {"text": TEXTS[:2], "label": [0, 1]}, features)
    publish(folder, "test", {"text": ["hidden"], "label": [-1]}, features)


def test_texts_stay_texts_without_a_tokenizer(instar, offline):
    need("datasets")
    publish_news(instar.folder / "news")
    (spec,), result = specs_of(
        instar, {"dataset": "./news", "num_clients": 1, "dataset_partitions": 1}, **offline
    )
    assert sorted(spec["clients"][0]["x"]) == sorted(TEXTS) and spec["test"]["x"].tolist() == TEXTS[:2]
    assert "x is its column 'text', and y is 'label'" in result.out


def test_ag_news_becomes_128_tokens(instar, offline):
    need("datasets", "transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    publish_news(instar.folder / "fancyzhx/ag_news")
    words = Tokenizer(models.WordLevel({"[PAD]": 0, "goal": 1, "market": 2, "up": 3, "today": 4}, "[PAD]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    (instar.folder / "words").mkdir()
    words.save(str(instar.folder / "words/tokenizer.json"))
    (instar.folder / "words/tokenizer_config.json").write_text(
        '{"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}'
    )
    keys = {"dataset": "ag_news", "tokenizer": "words", "num_clients": 2, "dataset_partitions": 2}
    (spec,), _ = specs_of(instar, keys, **offline)
    np.testing.assert_array_equal(spec["test"]["x"], np.pad([[1, 1, 0], [2, 3, 4]], [(0, 0), (0, 125)]))


def test_a_missing_package_gets_the_command_that_installs_it(instar, offline):
    bare = instar.folder / "python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    bare.chmod(0o755)
    result = instar.config("run", {"dataset": "femnist"}, code=3, INSTAR_PYTHON=bare, **offline)
    assert "pip install datasets" in result.err
