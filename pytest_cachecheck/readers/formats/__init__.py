"""A file for each kind of recording. A file's reader is picked by what it holds; its name only settles doubts."""

from collections.abc import Iterator

from ...errors import InputError
from ...model import Exchange
from ..batches import with_batches_opened
from ..content import SourceText
from ..damage import EXHAUSTED, Damage, NotARecording, has_recording_suffix, too_much
from ..deployments import with_deployments_resolved
from .cassette import JSON_CASSETTE, TOML_CASSETTE, YAML_CASSETTE
from .format import Sample
from .httprr import HTTPRR
from .log import JSON_LOG, PROVEN_LOG, TEXT_LOG, TEXT_LOG_WITH_BANNER
from .openclaw import OPENCLAW_DATABASE
from .table import TABLE
from .unreadable import ARCHIVE, LFS_POINTER, unknown_layout

FORMATS = (
    *(LFS_POINTER, ARCHIVE, OPENCLAW_DATABASE, HTTPRR, TABLE, TEXT_LOG, TOML_CASSETTE, YAML_CASSETTE),
    *(PROVEN_LOG, JSON_CASSETTE, JSON_LOG, TEXT_LOG_WITH_BANNER),
)
"""The first that recognises a file reads it."""


def exchanges_in(content: SourceText, *, whole: bool) -> Iterator[Exchange]:
    """The exchanges that can be read, and then an InputError if anything could not."""
    sample, source = Sample(content), content.source
    damage = Damage(source, content.head, lambda: source.suffix == ".har" or any(it.shows_in(sample) for it in FORMATS))
    try:
        if content.is_bomb():
            damage.recognised = has_recording_suffix(source)
        elif format := next((it for it in FORMATS if it.recognises(sample)), None):
            yield from with_deployments_resolved(with_batches_opened(format.read(sample, damage, whole)))
    except EXHAUSTED as error:
        raise too_much(error, source.name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", source.name) from None
    if problem := damage.verdict(content.failure):
        raise (unknown_layout(content) or problem) if isinstance(problem, NotARecording) else problem
