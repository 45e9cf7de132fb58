from tests.cli.conftest import cli, repository  # noqa: F401
