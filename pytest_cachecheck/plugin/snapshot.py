"""The syrupy extension behind `cache_snapshot`."""

from typing import Any

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from ..assertions import layout_of


class LayoutExtension(SingleFileSnapshotExtension):
    """A file for each snapshot, since in the module's shared file it would clash with the test's other snapshots."""

    file_extension = "layout"
    _file_extension = file_extension  # its name before syrupy 5
    _write_mode = WriteMode.TEXT

    def serialize(self, data: Any, **_: Any) -> str:
        return layout_of(data)


def layout_snapshot(request: pytest.FixtureRequest) -> SnapshotAssertion:
    # Other plugins have a `snapshot` fixture too, so syrupy's is known by its type.
    snapshot = request.getfixturevalue("snapshot") if hasattr(request.config.option, "update_snapshots") else None
    if not isinstance(snapshot, SnapshotAssertion):
        pytest.fail(
            "cache_snapshot needs syrupy's `snapshot` fixture, but syrupy's plugin is off or the fixture is overridden",
            pytrace=False,
        )
    return snapshot.use_extension(LayoutExtension)
