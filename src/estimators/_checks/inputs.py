"""The job's channels."""

from collections import Counter
from collections.abc import Iterator

from estimators._checks.subject import Subject
from estimators._spec.findings import Check, Finding

SAME_NAME = Check(
    "INP001", "error", "Two channels have one name",
    "model_uri takes the channel 'model', and under network isolation the code takes 'code'.",
    "Rename the channel, or set model_channel_name.",
    "model_uri: s3://my-bucket/model.tar.gz\ninputs: {model: s3://my-bucket/other}",
)  # fmt: skip


def find(subject: Subject) -> Iterator[Finding]:
    names = Counter(channel["ChannelName"] for channel in subject.job.channels)
    for name, count in names.items():
        if count > 1:
            yield SAME_NAME("inputs", f"There are {count} channels named {name!r}.", at=(name,))
