"""Keeps Flower and Ray off the network before they are imported, and checks that this Flower will do."""

from __future__ import annotations

import importlib
import os
import secrets
import tempfile
from typing import Any

from instar.adapters.versions import require_version
from instar.worker.channel import Channel
from instar.worker.failures import Failure, requirement_advice

PACKAGE = "flwr[simulation]"
LEAST_VERSION = "1.23"  # Earlier ones lack some of the built-in strategies.
TESTED_VERSION = "1.42"

os.environ.update(
    FLWR_TELEMETRY_ENABLED="0",
    FLWR_DISABLE_UPDATE_CHECK="1",
    FLWR_HOME=tempfile.gettempdir(),
    FLWR_LOG_LEVEL="ERROR",
    RAY_USAGE_STATS_ENABLED="0",
    RAY_enable_metrics_collection="0",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # On any system: use loopback, and look for no other address.
    RAY_agent_register_timeout_ms="300000",  # On a busy machine. The run has a timeout of its own.
    RAY_worker_register_timeout_seconds="300",
    RAY_worker_niceness="0",  # At its default of 15, clients starve while anything else runs.
    RAY_AUTH_MODE="token",  # Other users of this machine can reach loopback too.
    RAY_AUTH_TOKEN=secrets.token_hex(32),
    RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO="0",  # Leaves the GPUs visible to the clients.
)


def make_adapter(channel: Channel) -> Any:
    version = importlib.import_module("flwr").__version__
    require_version("Flower", PACKAGE, version, LEAST_VERSION)
    if not hasattr(importlib.import_module("flwr.simulation"), "run_simulation"):
        raise Failure(
            f"runs strategies through run_simulation, which Flower {version} no longer has. Test yours in an "
            f"app, with `app:`, or {requirement_advice(f'{PACKAGE}=={TESTED_VERSION}.*')}"
        )
    return importlib.import_module("instar.adapters.flower.serving").make_adapter(channel)
