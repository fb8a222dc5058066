import gzip
import json
import os

import pytest

from estimators.exceptions import CheckError, OptionError, UnexpectedStatusException
from estimators.inputs import TrainingInput
from tests.support.local import log_of, reports, write

DATA = {"a": "1", "b": "2", "deep/c": "3"}
READ = "report(files(os.environ['SM_CHANNEL_TRAINING']))"
TRY_WRITING = """
    try:
        Path(os.environ["SM_CHANNEL_TRAINING"], "new").touch(exist_ok=False)
        report("written")
    except OSError as error:
        report(error.strerror)
"""


@pytest.fixture
def on_disk():
    write({f"data/{name}": text for name, text in DATA.items()})
    return "file://data"


@pytest.fixture
def in_s3(aws):
    for name, text in DATA.items():
        aws.session().upload_string_as_file_body(text, "data-bucket", f"data/{name}")
    return "s3://data-bucket/data"


@pytest.fixture(params=["on_disk", "in_s3"])
def data(request):
    return request.getfixturevalue(request.param)


def test_channels_are_folders_whatever_their_source(local, both_ways, on_disk, in_s3, aws):
    manifest = json.dumps([{"prefix": f"{in_s3}/"}, "a", "deep/c"])
    aws.session().upload_string_as_file_body(manifest, "data-bucket", "manifest")
    estimator = local(
        """
        names = json.loads(os.environ["SM_CHANNELS"])
        report({name: files(os.environ["SM_CHANNEL_" + name.upper()]) for name in names})
        """
    )
    estimator.fit(
        {
            "relative": on_disk,
            "file": f"file://{os.getcwd()}/data/a",
            "prefix": in_s3,
            "object": f"{in_s3}/b",
            "fast": TrainingInput(in_s3, input_mode="FastFile"),
            "listed": TrainingInput("s3://data-bucket/manifest", s3_data_type="ManifestFile"),
        }
    )
    whole = dict.fromkeys(["relative", "prefix", "fast"], DATA)
    parts = {"file": {"a": "1"}, "object": {"b": "2"}, "listed": {"a": "1", "deep/c": "3"}}
    assert reports(estimator) == [whole | parts]


def test_walking_the_input_folder_enters_the_channels(local, namespaces, data):
    estimator = local("report(files('/opt/ml/input/data'))")
    estimator.fit(data)
    assert reports(estimator) == [{f"training/{name}": text for name, text in DATA.items()}]


def test_the_users_data_is_not_copied_and_cannot_be_changed(local, namespaces, on_disk):
    estimator = local(TRY_WRITING + "    print(os.stat('/opt/ml/input/data/training/a').st_ino)")
    estimator.fit(on_disk)
    assert reports(estimator) == ["Read-only file system"]
    assert log_of(estimator) == [str(os.stat("data/a").st_ino)]


def test_each_host_may_write_beside_its_own_download(local, both_ways, in_s3):
    estimator = local(TRY_WRITING, instance_count=2)
    estimator.fit(in_s3)
    assert reports(estimator) == ["written", "written"]


def test_shards_split_the_files_among_the_hosts(local, both_ways, data):
    estimator = local(READ, instance_count=2)
    estimator.fit(TrainingInput(data, distribution="ShardedByS3Key"))
    assert reports(estimator) == [{"a": "1", "deep/c": "3"}, {"b": "2"}]


def test_pipe_mode_has_a_fifo_for_each_epoch(local, both_ways, data):
    estimator = local(
        """
        pipe = os.environ["SM_CHANNEL_TRAINING"]
        assert Path(f"{pipe}_0").is_fifo()
        open(f"{pipe}_0").close()
        report([open(f"{pipe}_{epoch}").read() for epoch in (1, 2)])
        """,
        input_mode="Pipe",
    )
    estimator.fit(data)
    assert reports(estimator) == [["123", "123"]]


def test_pipe_mode_unpacks_gzip_and_fails_the_job_on_a_damaged_file(local):
    write({"data/a.gz": gzip.compress(b"1"), "data/b.gz": gzip.compress(b"2")})
    estimator = local("report(open(os.environ['SM_CHANNEL_TRAINING'] + '_0').read())")
    channel = TrainingInput("file://data", input_mode="Pipe", compression="Gzip")
    estimator.fit(channel)
    assert reports(estimator) == ["12"]
    write({"data/b.gz": gzip.compress(b"2")[:10] + b"\xff" * 20})
    with pytest.raises(UnexpectedStatusException, match=r"b\.gz cannot be streamed"):
        estimator.fit(channel)


def test_missing_data_is_refused_and_leaves_no_job(local, aws, home):
    with pytest.raises(CheckError, match="LOC002"):
        local("").fit("file://nothing")
    with pytest.raises(OptionError, match="nothing is at s3://data-bucket/nothing"):
        local("").fit("s3://data-bucket/nothing")
    assert not list(home.glob("jobs/*"))
