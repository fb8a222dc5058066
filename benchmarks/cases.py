"""One measured case, in a process of its own: python cases.py WHO CASE [ARGUMENT]

AWS is answered in this process, by a botocore hook. The last line printed is the result as JSON.
"""

import json
import sys
import time

ROLE = "arn:aws:iam::123456789012:role/SageMakerRole"
BUCKET = "sagemaker-us-east-1-123456789012"
REPLIES = {
    "GetCallerIdentity": "<R><GetCallerIdentityResult><Account>123456789012</Account>"
    f"<Arn>{ROLE}</Arn></GetCallerIdentityResult></R>",
    "ListBuckets": f"<R><Buckets><Bucket><Name>{BUCKET}</Name>"
    "<CreationDate>2026-01-01T00:00:00Z</CreationDate></Bucket></Buckets></R>",
    "CreateMultipartUpload": "<R><UploadId>1</UploadId></R>",
    "CompleteMultipartUpload": "<R><ETag>1</ETag></R>",
    "CopyObject": "<R><ETag>1</ETag></R>",
    "CreateTrainingJob": '{"TrainingJobArn": "arn"}',
}


class Service:
    """Counts calls and uploaded bytes. It throttles creates beyond `rate` a second, if set."""

    def __init__(self, rate=None):
        import threading

        import boto3

        self.calls, self.uploaded, self.jobs, self.throttled = [], 0, [], 0
        self._rate, self._tokens, self._filled = rate, rate, time.monotonic()
        self._lock = threading.Lock()
        boto3.setup_default_session()
        boto3.DEFAULT_SESSION.events.register("before-send", self._answer)

    def _answer(self, request, event_name, **_):
        from botocore.awsrequest import AWSResponse

        operation, size = event_name.rpartition(".")[2], 0
        while hasattr(request.body, "read") and (chunk := request.body.read(1 << 20)):
            size += len(chunk)
        status, body = 200, REPLIES.get(operation, "")
        with self._lock:
            self.calls.append(operation)
            self.uploaded += size
            if operation == "CreateTrainingJob" and self._is_over_the_rate():
                status, body = 400, '{"__type": "ThrottlingException", "message": "Rate exceeded"}'
                self.throttled += 1
            elif operation == "CreateTrainingJob":
                self.jobs.append(json.loads(request.body)["TrainingJobName"])
        raw = type("Raw", (), {"stream": lambda self: [body.encode()]})()
        return AWSResponse(request.url, status, {"ETag": '"1"'}, raw)

    def _is_over_the_rate(self):
        if not self._rate:
            return False
        now = time.monotonic()
        self._tokens = min(self._rate, self._tokens + (now - self._filled) * self._rate)
        self._filled, is_over = now, self._tokens < 1
        self._tokens -= not is_over
        return is_over


def switch_telemetry_off():
    """v2's own switch is a defaults file, which it validates at each lookup: seconds a launch."""
    from sagemaker.telemetry import telemetry_logging

    assert callable(telemetry_logging._send_telemetry_request)
    telemetry_logging._send_telemetry_request = lambda *arguments: None


def estimator(package, folder, session=None, **options):
    cls = __import__(f"{package}.pytorch", fromlist=["PyTorch"]).PyTorch
    if package == "sagemaker":
        switch_telemetry_off()
    return cls(
        "train.py", "2.6.0", "py312", folder, role=ROLE, instance_count=1,
        instance_type="ml.g5.xlarge", sagemaker_session=session, **options,
    )  # fmt: skip


def bare_launcher(folder):
    """The floor: pack the script, one PutObject and one create, with nothing checked."""
    import io
    import tarfile

    import boto3

    s3, sagemaker = boto3.client("s3"), boto3.client("sagemaker")

    def launch(number):
        archive, name = io.BytesIO(), f"job-{number}"
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            tar.add(f"{folder}/train.py", "train.py")
        s3.put_object(Bucket=BUCKET, Key=name, Body=archive.getvalue())
        sagemaker.create_training_job(
            TrainingJobName=name, RoleArn=ROLE, OutputDataConfig={"S3OutputPath": f"s3://{BUCKET}"}
        )

    return launch


def launcher(who, folder):
    """Return a function that launches a numbered job. All share one session."""
    if who == "floor":
        return bare_launcher(folder)
    session = __import__(who).Session()
    return lambda n: estimator(who, folder, session, hyperparameters={"seed": n}).fit(wait=False)


def just_import(who):
    if who != "floor":
        __import__(f"{who}.pytorch", fromlist=["PyTorch"])
    return {}


def launch(who, folder):
    service = Service()
    bare_launcher(folder)(0) if who == "floor" else estimator(who, folder).fit(wait=False)
    assert len(service.jobs) == 1
    return {"uploaded": service.uploaded}


def calls(who, folder):
    service, counts = Service(), []
    job = estimator(who, folder)
    for _ in range(2):
        job.fit(wait=False)
        counts.append(len(service.calls) - sum(counts))
    return {"first": counts[0], "later": counts[1]}


def sweep(who, folder, rate="0"):
    from concurrent.futures import ThreadPoolExecutor

    service = Service(float(rate))
    launch, errors = launcher(who, folder), []

    def one(number):
        try:
            launch(number)
        except Exception as error:  # a lost job is a result here
            errors.append(error)

    began = time.perf_counter()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(one, range(1000)))
    return {
        "seconds": time.perf_counter() - began,
        "jobs": len(set(service.jobs)),
        "errors": len(errors),
        "uploads": service.calls.count("PutObject"),
        "throttled": service.throttled,
    }


def plan(who, folder):
    job, times = estimator(who, folder, hyperparameters={"epochs": 3, "lr": 0.1}), []
    for _ in range(200):
        began = time.perf_counter()
        job.plan("s3://data/train")
        times.append(time.perf_counter() - began)
    return {"seconds": sorted(times)[100]}


if __name__ == "__main__":
    who, case, *arguments = sys.argv[1:]
    print(json.dumps(globals()[case](who, *arguments)))
