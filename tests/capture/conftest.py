import pytest

from tests.capture.senders import serving


@pytest.fixture(scope="module")
def base():
    with serving() as url:
        yield url


@pytest.fixture(autouse=True)
def _no_instance_metadata(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
