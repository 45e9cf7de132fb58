"""A file for each kind of recording. A file's reader is picked by what it holds; its name only settles doubts."""

import re
from collections.abc import Iterator

from ...dialects import mentions_model_request
from ...errors import InputError
from ...model import Exchange
from .. import limits
from ..batches import with_batches_opened
from ..content import SourceText
from ..damage import (
    EXHAUSTED,
    SETTING_HINT,
    YAML_SUFFIXES,
    Damage,
    NotARecording,
    UnknownLayout,
    has_recording_suffix,
    too_much,
)
from .cassette import JSON_CASSETTE, TOML_CASSETTE, YAML_CASSETTE
from .format import Format, Sample
from .httprr import HTTPRR
from .log import JSON_LOG, PROVEN_LOG


def _refuse_lfs_pointer(sample: Sample, damage: Damage, _: bool) -> tuple[()]:
    damage.recognised = sample.source.named or sample.source.suffix in (".har", ".httprr", *YAML_SUFFIXES)
    damage.note("a Git LFS pointer stands in for the file; run `git lfs pull`", 1)
    return ()


_LFS_POINTER = Format(lambda sample: sample.start.startswith(b"version https://git-lfs."), _refuse_lfs_pointer)

FORMATS = (_LFS_POINTER, HTTPRR, TOML_CASSETTE, YAML_CASSETTE, PROVEN_LOG, JSON_CASSETTE, JSON_LOG)
"""The first that recognises a file reads it."""


def exchanges_in(content: SourceText, *, reorder: bool) -> Iterator[Exchange]:
    """The exchanges that can be read, and then an InputError if anything could not."""
    sample, source = Sample(content), content.source
    damage = Damage(source, content.head, lambda: source.suffix == ".har" or any(it.shows_in(sample) for it in FORMATS))
    try:
        if content.is_bomb():
            damage.recognised = has_recording_suffix(source)
        elif format := next((it for it in FORMATS if it.recognises(sample)), None):
            yield from with_batches_opened(format.read(sample, damage, reorder))
    except EXHAUSTED as error:
        raise too_much(error, source.name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", source.name) from None
    if problem := damage.verdict(content.failure):
        raise (_unknown_layout(content) or problem) if isinstance(problem, NotARecording) else problem


def _unknown_layout(content: SourceText) -> InputError | None:
    """Why a file that no format reads must not be passed over in silence. Code and prose quote requests freely."""
    source = content.source
    if not (has_recording_suffix(source) or source.suffix in (".log", ".toml", ".csv", ".xml")):
        return None
    text = content.open().read(limits.MB).replace(b"\\", b"")
    if not mentions_model_request(text):
        return None
    is_answered = re.search(rb"(?i)(?:input|prompt)_?tokens\W{1,5}\d", text)
    message = f"holds a request to a model in a layout that cannot be read; {SETTING_HINT}"
    return (InputError if is_answered else UnknownLayout)(message, source.name)
