"""Resolve `algo-N` to this machine, for a Python process that has no /etc/hosts of its own."""

import importlib.machinery
import importlib.util
import os
import re
import socket
import sys
from collections.abc import Callable
from typing import Any


def _address(host: Any) -> Any:
    return "127.0.0.1" if isinstance(host, str) and re.fullmatch(r"algo-\d+", host) else host


def _by_name(call: Callable[..., Any]) -> Callable[..., Any]:
    return lambda host, *rest, **named: call(_address(host), *rest, **named)


def _by_address(call: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: socket.socket, address: Any) -> Any:
        is_pair = isinstance(address, tuple) and address
        return call(self, (_address(address[0]), *address[1:]) if is_pair else address)

    return method


def _install() -> None:
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
        setattr(socket, name, _by_name(getattr(socket, name)))
    for name in ("bind", "connect", "connect_ex"):
        setattr(socket.socket, name, _by_address(getattr(socket.socket, name)))
    # This module hides the interpreter's own sitecustomize, so run that too.
    others = [path for path in sys.path if os.path.abspath(path) != os.path.dirname(__file__)]
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


if __name__ == "sitecustomize":
    _install()
