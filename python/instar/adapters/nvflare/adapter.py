"""Checks NVFlare's version before anything imports its parts, which differ between versions."""

from __future__ import annotations

import importlib
import re

import nvflare

from instar.adapters.federated.requests import FederatedAdapter
from instar.worker.channel import Channel
from instar.worker.failures import Failure, requirement_advice

# Before this version FedAvg does not call send_model, which is where Instar applies attacks and defenses.
LEAST_VERSION = "2.7.2"


def release_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.partition("+")[0])[:3]]


def make_adapter(channel: Channel) -> FederatedAdapter:
    if release_numbers(nvflare.__version__) < release_numbers(LEAST_VERSION):
        advice = requirement_advice(f"nvflare>={LEAST_VERSION}")
        raise Failure(f"needs NVFlare {LEAST_VERSION} or later, and this is {nvflare.__version__}: {advice}")
    return FederatedAdapter(channel, importlib.import_module("instar.adapters.nvflare.simulation").train)
