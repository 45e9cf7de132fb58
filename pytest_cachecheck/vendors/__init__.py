"""A folder for each vendor, whose `VENDOR` says all that the kit must know of that vendor's cache.

Nothing outside a vendor's folder asks which vendor a request is for. Its models and prices are rows of facts.json.
"""

from importlib import import_module
from pathlib import Path

from ..model import Vendor

_NAMES = sorted(path.parent.name for path in Path(__file__).parent.glob("*/__init__.py"))
VENDORS: dict[str, Vendor] = {name: import_module(f"{__name__}.{name}").VENDOR for name in _NAMES}


def vendor_of(family: str) -> Vendor:
    """A model of no vendor's own family may be Claude under another name, or may take Claude's markers."""
    return next((vendor for vendor in VENDORS.values() if vendor.family == family), VENDORS["anthropic"])
