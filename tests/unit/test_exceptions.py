import copy
import pickle
import subprocess

import botocore.exceptions as boto
import pytest

from estimators import exceptions
from estimators.estimator import Estimator
from estimators.exceptions import EstimatorsError
from tests.support.launching import generic, pytorch


def refused(aws):
    aws.fail_next("CreateTrainingJob", "ResourceLimitExceeded")
    generic(aws).fit()


def unreachable(aws):
    aws.fail_next("CreateTrainingJob", boto.ReadTimeoutError(endpoint_url="sagemaker"))
    generic(aws).fit()


def failed(aws):
    aws.next_job(fail="CapacityError: none left")
    generic(aws).fit()


MISTAKES = {
    "bad value": (lambda aws: generic(aws, max_run=0).fit(), ValueError),
    "half a VPC": (lambda aws: generic(aws, subnets=["subnet-1"]).fit(), RuntimeError),
    "no image": (lambda aws: generic(aws, image_uri=None).fit(), TypeError),
    "no job yet": (lambda aws: generic(aws).model_data, ValueError),
    "no such job": (lambda aws: Estimator.attach("typo"), boto.ClientError),
    "no such repository": (
        lambda aws: pytorch(aws, git_config={"repo": "file:///no-such-repository"}).fit(),
        subprocess.CalledProcessError,
    ),
    "refused": (refused, boto.ClientError),
    "unreachable": (unreachable, boto.ReadTimeoutError),
    "failed": (failed, exceptions.CapacityError),
}


@pytest.mark.parametrize(("mistake", "in_v2"), MISTAKES.values(), ids=MISTAKES)
def test_an_error_is_ours_and_v2s_even_from_another_process(aws, mistake, in_v2):
    with pytest.raises(EstimatorsError) as caught:
        mistake(aws)
    error = caught.value
    for same in (error, pickle.loads(pickle.dumps(error)), copy.copy(error)):
        assert isinstance(same, in_v2)
        assert isinstance(same, getattr(exceptions, type(error).__name__))
        assert (str(same), vars(same)) == (error.args[0], vars(error))
