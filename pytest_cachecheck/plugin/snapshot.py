"""The syrupy extension behind `cache_snapshot`."""

from pathlib import Path
from typing import Any

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from syrupy.location import PyTestLocation

from ..assertions import layout_of
from ..render.layout import HEADING, matches_stored
from .verdict import fail_with


class LayoutExtension(SingleFileSnapshotExtension):
    """A file for each snapshot, since in the module's shared file it would clash with the test's other snapshots."""

    file_extension = "layout"
    _file_extension = file_extension  # its name before syrupy 5
    _write_mode = WriteMode.TEXT

    def serialize(self, data: Any, **_: Any) -> str:
        is_layout = isinstance(data, str) and data.startswith(HEADING)  # as `cachecheck.layout` is
        return data if is_layout else layout_of(data)

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        return matches_stored(serialized_data, snapshot_data)

    @classmethod
    def matches_test_location(cls, *, test_location: PyTestLocation, snapshot_location: str) -> bool:
        """syrupy drops `/` and `:` from a file's name and then disowns the file, and model ids have both."""
        path, name = Path(snapshot_location), cls.get_snapshot_name(test_location=test_location)
        in_folder = path.parent == Path(cls.dirname(test_location=test_location))
        return (in_folder and name.endswith("]") and path.name.startswith(name)) or super().matches_test_location(
            test_location=test_location, snapshot_location=snapshot_location
        )


def layout_snapshot(request: pytest.FixtureRequest) -> SnapshotAssertion:
    # Other plugins have a `snapshot` fixture too, so syrupy's is known by its type.
    snapshot = request.getfixturevalue("snapshot") if hasattr(request.config.option, "update_snapshots") else None
    if not isinstance(snapshot, SnapshotAssertion):
        fail_with("cache_snapshot needs syrupy's `snapshot` fixture, which is turned off or overridden")
    return snapshot.use_extension(LayoutExtension)
