"""Start a job's supervisor, and upload to S3 for it.

The launching process does the uploads while it lives, because its session may hold credentials
that only it can refresh. Once it is gone, the supervisor does them with what it was told.
"""

import json
import os
import select
import socket
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from estimators._aws.clients import Clients
from estimators._backends.local.store import JobFolder
from estimators._sandbox.spawn import python_running
from estimators._spec.request import member_at
from estimators.exceptions import EstimatorsError


def start_supervisor(
    folder: JobFolder, lock: int, request: Mapping[str, Any], clients: Clients
) -> None:
    """Start the supervisor in a session of its own, so that it outlives this process."""
    places = ("OutputDataConfig.S3OutputPath", "CheckpointConfig.S3Uri")
    uploads = any(str(member_at(request, place)).startswith("s3://") for place in places)
    greeting = {"launcher": os.getpid(), "s3": _s3_settings(clients) if uploads else None}
    ours, theirs = socket.socketpair()
    with theirs, open(folder.path / "supervisor.log", "ab") as errors:
        process = subprocess.Popen(
            python_running("estimators._backends.local.supervisor", "main", bare=False),
            cwd=folder.path,
            stdin=theirs.fileno(),
            stdout=errors,
            stderr=errors,
            pass_fds=[lock],
            start_new_session=True,
        )
    _send(ours, greeting)
    threading.Thread(target=_serve, args=(process, ours, clients), daemon=True).start()


def _s3_settings(clients: Clients) -> dict[str, Any]:
    session = clients.boto_session
    credentials = session.get_credentials()
    settings = {"region_name": session.region_name}
    if credentials and credentials.method == "explicit":  # they go over the socket, never to disk
        keys = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
        settings.update(zip(keys, credentials.get_frozen_credentials(), strict=False))
    elif session.profile_name != "default":
        settings["profile_name"] = session.profile_name
    return {"session": settings, "endpoint_url": clients.get("s3").meta.endpoint_url}


def _send(connection: socket.socket, message: object) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


def _serve(process: "subprocess.Popen[bytes]", connection: socket.socket, clients: Clients) -> None:
    with suppress(OSError), connection, connection.makefile("rb") as orders:
        for order in orders:
            _send(connection, _upload(clients, *json.loads(order)))
    process.wait()


def _upload(clients: Clients, folder: str, uri: str, since: float) -> str:
    """Return what went wrong, or an empty text."""
    from estimators._backends.local.staging import upload_folder

    try:
        upload_folder(clients, Path(folder), uri, since)
    except Exception as error:  # it becomes the job's failure reason
        return str(error) or type(error).__name__
    return ""


class Uploader:
    """The supervisor's end."""

    def __init__(self) -> None:
        self._connection = socket.socket(fileno=0)
        self._replies = self._connection.makefile("rb")
        self._greeting = json.loads(self._replies.readline())

    def upload(self, folder: Path, uri: str, since: float = 0) -> None:
        order = (str(folder), uri, since)
        problem = self._ask_launcher(order)
        if problem is None:
            problem = _upload(self._own_clients(), *order)
        if problem:
            raise EstimatorsError(f"{problem} The files are still in {folder}.")

    def _ask_launcher(self, order: object) -> str | None:
        with suppress(OSError):
            _send(self._connection, order)
            while os.getppid() == self._greeting["launcher"]:
                if select.select([self._connection], [], [], 1)[0]:
                    reply = self._replies.readline()
                    return str(json.loads(reply)) if reply else None
        return None

    def _own_clients(self) -> Clients:
        import boto3

        settings = self._greeting["s3"]
        session = boto3.Session(**settings["session"])
        return Clients(session, {"s3": session.client("s3", endpoint_url=settings["endpoint_url"])})
