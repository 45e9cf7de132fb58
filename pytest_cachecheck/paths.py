"""Paths as a user would write them from a given folder, and whether they are the user's own."""

import os
from pathlib import Path


def relative(path: Path, start: Path) -> Path:
    """`path` from `start`, with `..` if need be. On another Windows drive it stays as it is."""
    return Path(os.path.relpath(path, start)) if path.drive == start.drive else path


def shortened(path: Path, folder: Path) -> Path:
    """Relative only if it lies within `folder`."""
    return path.relative_to(folder) if path.is_relative_to(folder) else path


def is_installed(path: Path) -> bool:
    """Whether the file belongs to this package, or to any other that a package manager put there."""
    in_packages = not {"site-packages", "dist-packages", "node_modules"}.isdisjoint(path.parts)
    return in_packages or path.is_relative_to(Path(__file__).parent)
