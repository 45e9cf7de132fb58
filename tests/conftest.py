"""pytester forgets the modules that an inner run imports. These cannot be imported afresh, or are slow to."""

from importlib import import_module
from pkgutil import walk_packages

import pytest_cachecheck

_OWN = [module.name for module in walk_packages(pytest_cachecheck.__path__, "pytest_cachecheck.")]
for name in ("httpx", "jsonschema", "vcr", *_OWN):
    if not name.endswith("__main__"):
        import_module(name)
