"""Create several things as one: after a failure they go again, or the error names those left."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from estimators._backends.sagemaker.create import Kind, may_be_ours
from estimators._hosting import endpoints
from estimators._hosting.endpoints import BUSY, CONFIG, ENDPOINT
from estimators._util.aws_errors import calling_aws
from estimators._util.clock import Clock
from estimators.exceptions import AWSError, EstimatorsError

if TYPE_CHECKING:
    from estimators.session import Session

_POLLS_UNTIL_GONE = 12
_ARCHIVE = Kind("archive", "", "", (), "")


class Rollback:
    """A context manager that, on any error, deletes what was created through it and no more.

    Nothing goes that an endpoint may still need: one whose config or model is deleted under it
    can neither be updated nor replace an instance.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._made: list[tuple[Kind, str]] = []
        self._updated: str | None = None
        #: What a call without an answer may have created. It may be somebody else's, so it stays.
        self._unsure: tuple[Kind, str] | None = None
        self.removed: list[tuple[Kind, str]] = []

    def create(self, kind: Kind, request: Mapping[str, Any]) -> None:
        self._unsure = thing = kind, request[f"{kind.resource}Name"]
        try:
            endpoints.create(self._session, kind, request)
        except Exception as error:
            if not may_be_ours(error):
                self._unsure = None
            raise
        self._made.append(thing)
        self._unsure = None

    def wrote(self, uri: str) -> None:
        """Note an object in S3 that did not exist before."""
        self._made.append((_ARCHIVE, uri))

    def holds(self, kind: Kind) -> bool:
        return kind in dict(self._made)

    def update(self, name: str, config: str) -> None:
        """Move an endpoint that is not ours to delete to a config that was created here."""
        self._updated = name
        endpoints.update(self._session, name, config)

    def __enter__(self) -> Rollback:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None or not (self._made or self._unsure):
            return
        try:
            obstacle = self._undo()
        except AWSError as refusal:
            obstacle = str(refusal)
        except KeyboardInterrupt:
            print(self._report("The clean-up was interrupted."), file=sys.stderr)
            raise
        report = self._report(obstacle)
        if report and isinstance(error, EstimatorsError):
            error.args = (f"{error}\n{report}",)
        elif report:
            print(report, file=sys.stderr)

    def _undo(self) -> str:
        """Delete in reverse order. Return why that stopped early, if it did."""
        if self._unsure and not endpoints.find(self._session, *self._unsure):
            self._unsure = None
        if self._unsure:
            return f"A reply was missed, so whose {self._unsure[0].noun} this is cannot be told."
        if obstacle := self._in_use():
            return obstacle
        while self._made:
            kind, name = self._made[-1]
            self._delete(kind, name)
            self.removed.append(self._made.pop())
            if kind is ENDPOINT:
                self._wait_until_gone(name)
        return ""

    def _delete(self, kind: Kind, name: str) -> None:
        if kind is not _ARCHIVE:
            endpoints.delete(self._session, kind, name, missing_ok=True)
            return
        with calling_aws(f"delete {name}"):
            target = self._session._bucket.object_args(name, "code_location")
            self._session.s3_client.delete_object(**target)

    def _in_use(self) -> str:
        made = dict(self._made)
        name = made.get(ENDPOINT) or self._updated
        found = endpoints.find(self._session, ENDPOINT, name) if name else None
        if not found:
            return ""
        status = found["EndpointStatus"]
        if status in BUSY:
            return f"Endpoint {name} is {status}, which AWS cannot cancel. Wait until that is over."
        if status == "InService" and found["EndpointConfigName"] == made.get(CONFIG):
            return f"Endpoint {name} is in service."
        return ""

    def _wait_until_gone(self, name: str) -> None:
        """The name stays taken while it is being deleted, and the user will want to try again."""
        with suppress(AWSError):
            for _ in range(_POLLS_UNTIL_GONE):
                if not endpoints.find(self._session, ENDPOINT, name):
                    return
                Clock().sleep(self._session._poll_seconds)

    def _report(self, obstacle: str) -> str:
        lines = [f"Removed again: {_listed(self.removed)}."] if self.removed else []
        left = [*self._made, *([self._unsure] if self._unsure else [])][::-1]
        if not left:
            return "\n".join(lines)
        there = "Still there, or perhaps so" if self._unsure else "Still there"
        is_billed = any(kind is ENDPOINT for kind, _ in left)
        cost = " The endpoint is billed until it is deleted." if is_billed else ""
        lines += [obstacle, f"{there}: {_listed(left)}.{cost} To remove them:"]
        region = self._session.boto_region_name
        return "\n".join([*lines, *(f"  {_removal(*thing)} --region {region}" for thing in left)])


def _removal(kind: Kind, name: str) -> str:
    word = kind.noun.replace(" ", "-")
    verb = "s3 rm" if kind is _ARCHIVE else f"sagemaker delete-{word} --{word}-name"
    return f"aws {verb} {shlex.quote(name)}"


def _listed(things: list[tuple[Kind, str]]) -> str:
    return ", ".join(f"{kind.noun} {name}" for kind, name in things)
