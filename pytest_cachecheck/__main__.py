"""`python -m pytest_cachecheck`."""

from .cli import script

if __name__ == "__main__":
    script()
