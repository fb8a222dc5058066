"""Uploads pass from the launcher to the supervisor."""

import json
import socket
from unittest.mock import Mock

from estimators._backends.local import supervisor_link


def test_a_launcher_that_is_exiting_leaves_the_upload_to_the_supervisor(tmp_path):
    (tmp_path / "model.tar.gz").touch()
    aws = Mock()
    error = RuntimeError("cannot schedule new futures after interpreter shutdown")
    aws.storage.upload_files.side_effect = error
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.sendall(json.dumps([str(tmp_path), "s3://bucket/out", None, 0]).encode() + b"\n")
        theirs.shutdown(socket.SHUT_WR)
        supervisor_link._serve(Mock(), ours, aws)
        assert theirs.recv(100) == b""
    aws.storage.upload_files.assert_called_once()
