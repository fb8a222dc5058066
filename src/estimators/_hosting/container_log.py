"""What an endpoint's containers print: live, or the last lines after a failure."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.pacing import Pacer
from estimators._backends.sagemaker.logs import CloudWatchReader
from estimators._run.follow.text import Cleaner
from estimators._util.aws_errors import calling_aws, error_code
from estimators._util.retry import is_transient
from estimators.exceptions import AWSError

if TYPE_CHECKING:
    from estimators.session import Session

LAST_LINES = 30
_LINE_LENGTH = 500
#: A page of events can be empty though older ones follow.
_PAGES = 5


class ContainerLog:
    """The log of one creation or update. An earlier endpoint of the name shares its group."""

    def __init__(
        self, session: Session, endpoint: Mapping[str, Any], secrets: Callable[[], list[str]]
    ) -> None:
        self._session = session
        self._secrets = secrets
        self._group = f"/aws/sagemaker/Endpoints/{endpoint['EndpointName']}"
        is_updating = endpoint["EndpointStatus"] == "Updating"
        began = endpoint["LastModifiedTime" if is_updating else "CreationTime"]
        self._since = int(began.timestamp() * 1000)
        self._is_readable = True

    @cached_property
    def _client(self) -> Any:
        return self._session._clients.get("logs")

    @cached_property
    def _reader(self) -> CloudWatchReader:
        return CloudWatchReader(self._client, "AllTraffic", self._group)

    @cached_property
    def _cleaner(self) -> Cleaner:
        cleaner = Cleaner()
        cleaner.learn(self._secrets())
        return cleaner

    def clean(self, text: str) -> str:
        try:
            return self._cleaner.text(text)
        except AWSError:
            return Cleaner().text(text)

    def print_new(self, *, final: bool) -> None:
        if not self._is_readable:
            return
        try:
            cleaner = self._cleaner
            for logged in self._reader.read(final=final):
                text = cleaner.line(logged).text
                if text and logged.timestamp >= self._since:
                    print(text, flush=True)
        except AWSError as error:
            if not is_transient(error, worked_before=True):
                self._is_readable = False
                print(f"Waiting without the endpoint's log. {error}", file=sys.stderr)

    def last_words(self) -> str:
        """Return the last lines under a heading, or why there are none."""
        try:
            # Without the secrets to mask, no line is shown.
            rows = self._cleaner.text("\n".join(self._last_events())).splitlines()
        except AWSError as error:
            if error_code(error) != "ResourceNotFoundException":
                return f"The container's log in {self._group} is not shown. {error}"
            rows = []
        shown = [f"  {row[:_LINE_LENGTH]}" for row in rows if row.strip()][-LAST_LINES:]
        if not shown:
            return f"The container has written nothing to {self._group}."
        return "\n".join([f"The container's last lines, from {self._group}:", *shown])

    def _last_events(self) -> list[str]:
        pacer = Pacer()
        with calling_aws("read it"):
            streams = pacer.call(
                self._client.describe_log_streams,
                logGroupName=self._group,
                orderBy="LastEventTime",
                descending=True,
            )["logStreams"]
            # During an update, the old instances go on writing to their older streams.
            new = [stream for stream in streams if stream.get("creationTime", 0) >= self._since]
            if not new:
                return []
            request = {"logGroupName": self._group, "logStreamName": new[0]["logStreamName"]}
            messages: list[str] = []
            for _ in range(_PAGES):
                reply = pacer.call(self._client.get_log_events, limit=LAST_LINES, **request)
                messages[:0] = [event["message"] for event in reply["events"]]
                token = reply["nextBackwardToken"]
                if len(messages) >= LAST_LINES or token == request.get("nextToken"):
                    break
                request["nextToken"] = token
        return messages
