"""Checks NVFlare's version before anything imports its parts, which differ between versions."""

from __future__ import annotations

import importlib

import nvflare

from instar.adapters.federated.requests import FederatedAdapter
from instar.adapters.versions import require_version
from instar.worker.channel import Channel

# Before this version FedAvg does not call send_model, which is where Instar applies attacks and defenses.
LEAST_VERSION = "2.7.2"


def make_adapter(channel: Channel) -> FederatedAdapter:
    require_version("NVFlare", "nvflare", nvflare.__version__, LEAST_VERSION)
    return FederatedAdapter(channel, importlib.import_module("instar.adapters.nvflare.simulation").train)
