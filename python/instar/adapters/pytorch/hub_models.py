"""`hf:` models: an architecture of timm or transformers, from the Hub or a folder, with random weights."""

from __future__ import annotations

import functools
import json
import os
from typing import Any

import torch
from torch import nn

from instar.worker.failures import Mistake, summary


@functools.cache
def read_config(name: str) -> dict[str, Any]:
    """Only this file is fetched, so no code from the Hub runs."""
    path = os.path.join(os.path.expanduser(name), "config.json")
    try:
        if not os.path.isdir(os.path.dirname(path)):
            from huggingface_hub import hf_hub_download

            path = hf_hub_download(name, "config.json")
        with open(path, encoding="utf-8-sig") as file:
            return dict(json.load(file))
    except (OSError, TypeError, ValueError) as error:
        raise Mistake(
            f"no config.json could be read from such a folder or Hub model: {summary(error)}"
        ) from None


class TextClassifier(nn.Module):
    """Takes token ids alone, and hides their padding from the model."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor) -> Any:
        config = self.model.config
        if not 0 <= ids.min() <= ids.max() < config.vocab_size:
            raise Mistake(
                f"model {config.model_type} knows {config.vocab_size} tokens, and the rows hold ids from "
                f"{int(ids.min())} to {int(ids.max())}; use the tokenizer that belongs to it"
            )
        return self.model(input_ids=ids, attention_mask=(ids != config.pad_token_id).long())


def build_transformer(written: dict[str, Any], input_shape: tuple[int, ...], outputs: int) -> nn.Module:
    import transformers

    if written.get("model_type") not in transformers.CONFIG_MAPPING:
        raise Mistake(
            f"transformers {transformers.__version__} has no model_type {written.get('model_type')!r}"
        )
    config = transformers.CONFIG_MAPPING[written["model_type"]].from_dict(dict(written))
    config.num_labels = outputs
    if len(input_shape) == 3:
        config.num_channels = input_shape[0]
        if hasattr(config, "image_size"):
            config.image_size = input_shape[1] if input_shape[1] == input_shape[2] else input_shape[1:]
        maker: Any = transformers.AutoModelForImageClassification
    else:
        if getattr(config, "pad_token_id", None) is None:  # As GPT-2, which pads with its end of text.
            config.pad_token_id = getattr(config, "eos_token_id", None) or 0
        maker = transformers.AutoModelForSequenceClassification
    if type(config) not in maker._model_mapping:
        kind = "images" if len(input_shape) == 3 else "text"
        raise Mistake(
            f"{config.model_type} cannot classify {kind}, as rows of the shape {input_shape} would be"
        )
    model: nn.Module = maker.from_config(config, trust_remote_code=False)
    return model if len(input_shape) == 3 else TextClassifier(model)


def build_timm(written: dict[str, Any], input_shape: tuple[int, ...], outputs: int) -> nn.Module:
    import timm

    if len(input_shape) != 3:
        raise Mistake(f"it takes images of (channels, height, width), and a row has the shape {input_shape}")
    arguments = {**written.get("model_args", {}), "in_chans": input_shape[0], "num_classes": outputs}
    if written.get("pretrained_cfg", {}).get("fixed_input_size"):
        arguments["img_size"] = input_shape[1:]
    if not timm.is_model(written["architecture"]):
        raise Mistake(f"timm {timm.__version__} has no architecture {written['architecture']!r}")
    model: nn.Module = timm.create_model(written["architecture"], pretrained=False, **arguments)
    return model


def build(name: str, input_shape: tuple[int, ...], outputs: int) -> nn.Module:
    written = read_config(name)
    return (build_timm if "architecture" in written else build_transformer)(written, input_shape, outputs)
