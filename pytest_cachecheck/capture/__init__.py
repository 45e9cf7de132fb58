"""Requests taken from running code, rather than from a file."""

from .watcher import Traffic, watch

__all__ = ["Traffic", "watch"]
