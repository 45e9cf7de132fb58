import gc
import os
import socket
from importlib.metadata import PackageNotFoundError

import pytest

from examples.frameworks.table import versions


@pytest.fixture
def require():
    """Call it with a library's name, for its versions. It never imports the library, which takes seconds."""

    def installed(library):
        try:
            return versions(library)
        except PackageNotFoundError as error:
            reason = f"{error.name} is not installed; it is in the `frameworks` dependency group"
        if os.environ.get("CACHECHECK_REQUIRE_FRAMEWORKS") == "1":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)

    return installed


@pytest.fixture(scope="module")
def collect_garbage():
    """So that a socket which a library left open is reported within its tests, not in someone else's."""
    yield
    gc.collect()


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Libraries swallow the errors of their own downloads, so an attempt is both stopped and remembered."""
    resolve, attempts = socket.getaddrinfo, []

    def guarded(host, *args, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            attempts.append(host)
            raise socket.gaierror("these tests stay on loopback")
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert attempts == []
