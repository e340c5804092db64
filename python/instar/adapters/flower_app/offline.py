"""Keeps this process and its forks off the network. Call it before importing Flower."""

from __future__ import annotations

import errno
import os
import socket
import sys
from typing import Any

SOCKET_EVENTS = {"socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"}
LOOKUP_EVENTS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"}


def refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
    if event in LOOKUP_EVENTS or (event in SOCKET_EVENTS and arguments[0].family != socket.AF_UNIX):
        raise OSError(
            errno.EPERM, "Instar keeps a Flower app off the network; run it once yourself to fetch its data"
        )


def stay_offline() -> None:
    os.environ.update(
        FLWR_TELEMETRY_ENABLED="0",
        FLWR_DISABLE_UPDATE_CHECK="1",
        FLWR_LOG_LEVEL="ERROR",
        # These then use what they have on disk, and do not try again and again.
        HF_HUB_OFFLINE="1",
        HF_DATASETS_OFFLINE="1",
        WANDB_MODE="disabled",
    )
    sys.addaudithook(refuse_network)
