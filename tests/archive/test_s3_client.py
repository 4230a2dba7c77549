import pytest
from botocore.loaders import Loader
from botocore.model import ServiceModel

from linestamp.archive.s3_client import _OPERATIONS, _descriptions


def members(shape, seen=()):
    if shape.name in seen:
        return shape.name
    inner = getattr(shape, "members", None) or {
        part: getattr(shape, part) for part in ("member", "key", "value") if hasattr(shape, part)
    }
    return shape.serialization, {name: members(one, (*seen, shape.name)) for name, one in inner.items()}


@pytest.mark.parametrize("name", _OPERATIONS)
def test_each_operation_in_use_is_described_in_full(name):
    def described(loader):
        operation = ServiceModel(loader.load_service_model("s3", "service-2")).operation_model(name)
        shapes = [operation.input_shape, operation.output_shape, *operation.error_shapes]
        return operation.http, [members(shape) for shape in shapes if shape]

    assert described(_descriptions()) == described(Loader())


@pytest.mark.parametrize("service", ["sts", "sso", "sso-oidc"])
def test_the_services_that_give_credentials_are_left_whole(service):
    for part in ("service-2", "endpoint-rule-set-1"):
        assert _descriptions().load_service_model(service, part) == Loader().load_service_model(service, part)
