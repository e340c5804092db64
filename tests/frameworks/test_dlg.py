import base64
import importlib
import io

import numpy as np
import pytest
from PIL import Image
from support.federated import SMALL, plugin
from support.frameworks import ONE_JOB, need, save_arrays

IMAGE = np.add.outer(np.sin(np.arange(8)), np.arange(8) / 7).astype(np.float32)[None, None]


def inverted_in_pytorch(image):
    """A first dense layer's weight gradient is its bias gradient times the input, so no search is needed."""
    torch = importlib.import_module("torch")
    torch.manual_seed(0)
    first, last = torch.nn.Linear(64, 128), torch.nn.Linear(128, 2)
    logits = last(first(torch.tensor(image).flatten(1)).relu())
    torch.nn.functional.cross_entropy(logits, torch.tensor([1])).backward()
    unit = first.bias.grad.abs().argmax()
    return (first.weight.grad[unit] / first.bias.grad[unit]).reshape(8, 8).numpy()


def halves(png):
    """The picture's true image and the attack's, back on the scale of IMAGE."""
    picture = np.asarray(Image.open(io.BytesIO(png))) / 255 * np.ptp(IMAGE) + IMAGE.min()
    return picture[:8], picture[-8:]


def dlg(**params):
    return [plugin("dlg", **{"target_client": 1, "iters": 20, "source": "shared_update", **params})]


@pytest.fixture
def victim(instar):
    """Client 1 holds IMAGE alone, and client 0 three other rows."""
    need("torch")
    x, y = np.concatenate([-IMAGE, IMAGE, IMAGE**2, -(IMAGE**2)]), np.array([0, 1, 0, 1])
    np.save(instar.folder / "sites.npy", [0, 1, 0, 0])
    data = {"dataset": save_arrays(instar.folder, "rows", x, y, x, y), "partition_by": "sites.npy"}
    return {**data, "data_distribution": "natural", "model": "MLP", "num_rounds": 2}


def test_recovers_an_undefended_image_and_not_a_noised_one(instar, victim):
    noise, masks = [plugin("gradient_noise", sigma=0.1)], [plugin("secure_aggregation")]
    runs = [
        {"attacks": dlg(save_dir="pictures")},
        {"attacks": dlg(source="gradient", target_round=2), "defenses": noise},
        {"attacks": dlg(), "defenses": noise},
        {"attacks": dlg(target_client=0, num_images=3), "defenses": masks},
        {"defenses": masks},
        {"attacks": dlg(target_client=0, iters=1)},
    ]
    done = instar.config("run", {**victim, "runs": runs}, *ONE_JOB, code=0)
    plain, before_noise, noised, masked, unwatched, _ = (run["final"] for run in done.report["runs"])
    pictures = [run["extras"]["reconstructions"][0]["png"] for run in done.report["runs"][:3]]

    for final, picture in zip((plain, before_noise), pictures):
        truth, guess = halves(base64.b64decode(picture))
        assert truth == pytest.approx(IMAGE[0, 0], abs=0.01)
        assert guess == pytest.approx(inverted_in_pytorch(IMAGE), abs=0.1)
        assert final["reconstruction_psnr"] > 30 and final["label_recovery"] == 1
    truth, guess = halves(base64.b64decode(pictures[2]))
    assert np.mean((truth - guess) ** 2) > IMAGE.var() / 2
    assert noised["reconstruction_psnr"] < 20 and masked["reconstruction_psnr"] < 20
    expected = 10 * np.log10(np.ptp(IMAGE) ** 2 / noised["reconstruction_mse"])
    assert noised["reconstruction_psnr"] == pytest.approx(expected)
    assert masked["model_sha256"] == unwatched["model_sha256"]

    (saved,) = (instar.folder / "pictures").iterdir()
    assert done.report["runs"][0]["run_id"] in saved.name and saved.read_bytes() == base64.b64decode(
        pictures[0]
    )
    page = next((instar.folder / "reports").glob("*.html")).read_text()
    assert all(f'<img src="data:image/png;base64,{picture}"' in page for picture in pictures)
    assert done.out.count("no evidence for a defense") == 1 and "Run 6: dlg sought 1 row" in done.out


def test_more_noise_gives_a_worse_reconstruction(instar, victim):
    sweep = {"relation": "dp_noise", "parameter": "defense.sigma", "values": [0, 0.1]}
    relations = [{**sweep, "metric": metric} for metric in ("reconstruction_mse", "reconstruction_psnr")]
    config = {**victim, "attacks": dlg(), "defenses": [plugin("gradient_noise")]}
    config["testing"] = {"metamorphic": relations}
    done = instar.config("metamorphic", config, *ONE_JOB, code=0)
    assert done.statuses == ["PASS", "PASS"]
    assert next((instar.folder / "reports").glob("*.html")).read_text().count("<img ") == 4


def test_guesses_are_paired_with_the_rows_in_any_order():
    need("torch")
    rng = np.random.default_rng(0)
    truth, order = rng.normal(size=(6, 5)), rng.permutation(6)
    guess = truth[order] + rng.normal(0, 0.01, size=(6, 5))
    paired = importlib.import_module("instar.adapters.pytorch.dlg").pair_up(truth, guess)
    assert order[paired].tolist() == list(range(6))


def test_a_sum_is_no_upload_to_invert(instar):
    config = {**SMALL, "attacks": dlg(), "defenses": [plugin("mpc_aggregation")]}
    assert "only a sum" in instar.config("run", config, code=2).err
