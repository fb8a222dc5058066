import pytest
from boto3.exceptions import S3UploadFailedError

from estimators._backends.local.staging import fetch_inputs
from estimators._core.channels import s3_channel
from estimators.exceptions import AWSError, EstimatorsWarning, OptionError
from estimators.s3 import S3Downloader, S3Uploader, parse_s3_url


@pytest.fixture
def session(sagemaker_mock):
    session = sagemaker_mock.session(default_bucket_prefix="team")
    session.s3_client.create_bucket(Bucket="bkt")
    return session


def put(session, *keys):
    for key in keys:
        session.s3_client.put_object(Bucket="bkt", Key=key, Body=key)


def tree(root):
    return sorted(p.relative_to(root).as_posix() for p in root.rglob("*") if p.is_file())


def test_a_folder_goes_under_the_default_prefix_with_the_owner(sagemaker_mock, session, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a").write_text("1")
    (tmp_path / "sub/b").write_text("22")
    extra = {"ContentType": "text/csv"}
    url = session.upload_data(tmp_path, extra_args=extra)
    assert url == "s3://sagemaker-us-east-1-123456789012/team/data"
    assert S3Downloader.list(url, session) == [f"{url}/a", f"{url}/sub/b"]
    puts = [call.params for call in sagemaker_mock.calls if call.operation == "PutObject"]
    assert {params["ExpectedBucketOwner"] for params in puts} == {"123456789012"}
    assert extra == {"ContentType": "text/csv"}


def test_an_empty_object_at_a_folders_name_is_not_a_file(session, tmp_path):
    put(session, "d/year/month/a")
    for key in ("d", "d/year", "d/year/month", "d/_SUCCESS"):
        session.s3_client.put_object(Bucket="bkt", Key=key, Body=b"")
    session.download_data(tmp_path / "got", "bkt", "d")
    assert tree(tmp_path / "got") == ["_SUCCESS", "year/month/a"]
    request = {"InputDataConfig": [s3_channel("s3://bkt/d", ChannelName="train")]}
    fetch_inputs(session._storage, request, tmp_path)
    assert tree(tmp_path / "inputs/train") == ["_SUCCESS", "year/month/a"]
    assert "d/year" in session.list_s3_files("bkt", "d")


@pytest.mark.parametrize(("prefix", "key"), [("p", "p/a"), ("p/", "p/a"), ("", "a")])
def test_a_file_gets_one_slash(session, tmp_path, prefix, key):
    (tmp_path / "a").write_text("1")
    assert session.upload_data(str(tmp_path / "a"), "bkt", prefix) == f"s3://bkt/{key}"
    assert session.list_s3_files("bkt", "") == [key]


def test_a_missing_path_fails_before_any_call(sagemaker_mock, operations, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"^path: .*nope"):
        sagemaker_mock.session().upload_data(tmp_path / "nope")
    assert operations() == []


def test_a_linked_folder_is_not_skipped_silently(session, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.warns(EstimatorsWarning, match="loop"):
        session.upload_data(tmp_path, "bkt")


def test_a_refused_upload_is_also_v2s_error(session, tmp_path):
    (tmp_path / "a").write_text("1")
    with pytest.raises(S3UploadFailedError, match="Could not upload") as caught:
        session.upload_data(tmp_path, "missing")
    assert isinstance(caught.value, AWSError)


@pytest.mark.parametrize(
    ("prefix", "files"),
    [
        ("v1.0", ["a", "sub/b"]),
        ("v1.0/", ["a", "sub/b"]),
        ("v1.0/a", ["a"]),
        ("out/model.tar.gz", ["model.tar.gz"]),
        ("out/mod", ["model.tar.gz", "model.tar.gz.bak"]),
    ],
)
def test_a_prefix_means_a_folder_an_object_or_the_start_of_names(session, tmp_path, prefix, files):
    put(session, "v1.0/", "v1.0/a", "v1.0/sub/b", "v1.0-old/c")
    put(session, "out/model.tar.gz", "out/model.tar.gz.bak")
    paths = session.download_data(tmp_path, "bkt", prefix)
    assert paths == [str(tmp_path / name) for name in files]
    assert tree(tmp_path) == files


@pytest.mark.parametrize("key", ["p/../escaped", "p/link/escaped", "p/a/b", "p//a"])
def test_a_key_that_escapes_or_collides_stops_the_whole_download(session, tmp_path, key):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path)
    put(session, "p/a", key)
    with pytest.raises(OptionError, match="Nothing was downloaded"):
        session.download_data(tmp_path / "in", "bkt", "p")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    assert [path.name for path in (tmp_path / "in").iterdir()] == ["link"]


def test_a_failed_download_leaves_the_old_file(sagemaker_mock, session, tmp_path):
    (tmp_path / "a").write_text("old")
    put(session, "p/a")
    sagemaker_mock.fail_next("GetObject", "InternalError", times=None)
    with pytest.raises(AWSError):
        session.download_data(tmp_path, "bkt", "p")
    assert (tree(tmp_path), (tmp_path / "a").read_text()) == (["a"], "old")


def test_downloading_nothing_warns(session, tmp_path):
    with pytest.warns(EstimatorsWarning, match="s3://bkt/typo"):
        assert S3Downloader.download("s3://bkt/typo", tmp_path, None, session) == []


def test_text_and_bytes_round_trip(sagemaker_mock, session):
    S3Uploader.upload_string_as_file_body("é", "s3://bkt/a#1?x", "key", session)
    assert sagemaker_mock.calls[-1].params["SSEKMSKeyId"] == "key"
    assert S3Downloader.read_file("s3://bkt/a#1?x") == "é"
    assert S3Downloader.read_bytes(S3Uploader.upload_bytes(b"\xff", "s3://bkt/b")) == b"\xff"


@pytest.mark.parametrize("url", ["bkt/key", "s3://", "https://bkt/key", None])
def test_a_bad_url_is_refused(url):
    with pytest.raises(OptionError, match="s3://bucket/key"):
        parse_s3_url(url)
