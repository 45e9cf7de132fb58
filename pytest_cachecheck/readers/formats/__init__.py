"""A file for each kind of recording. A file's reader is picked by what it holds; its name only settles doubts."""

import re
from collections.abc import Iterator

from ...dialects import mentioned_endpoints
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
from ..deployments import with_deployments_resolved
from .cassette import JSON_CASSETTE, TOML_CASSETTE, YAML_CASSETTE
from .format import Format, Sample
from .httprr import HTTPRR
from .log import JSON_LOG, OPENCLAW_DATABASE, PROVEN_LOG, TABLE, TEXT_LOG, TEXT_LOG_WITH_BANNER


def _refuse_lfs_pointer(sample: Sample, damage: Damage, _: bool) -> tuple[()]:
    damage.recognised = sample.source.named or sample.source.suffix in (".har", ".httprr", *YAML_SUFFIXES)
    damage.note("a Git LFS pointer stands in for the file; run `git lfs pull`", 1)
    return ()


_LFS_POINTER = Format(lambda sample: sample.start.startswith(b"version https://git-lfs."), _refuse_lfs_pointer)

_ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".7z", ".rar")
_PACKED_LOG = r"(?i)\.(?:jsonl?|ndjson|log|csv)[\d._-]*\.(?:lz4|br)$"
_BINARY_TABLES = (".xlsx", ".ods", ".parquet")


def _is_archive(sample: Sample) -> bool:
    """Programs and documents are zip files too, so in a folder the name decides."""
    source, head = sample.source, sample.content.head
    if head.startswith((b"PK\3\4", b"PAR1")):
        return source.named or source.suffix in _ARCHIVES or has_recording_suffix(source)
    is_packed = source.suffix in _ARCHIVES or (source.suffix in (".lz4", ".br") and re.search(_PACKED_LOG, source.name))
    return head[257:262] == b"ustar" or bool(is_packed and not sample.start.startswith((b"{", b"[")))


def _name_archive(sample: Sample, *_: object) -> tuple[()]:
    is_table = sample.source.suffix in _BINARY_TABLES
    what = "a table that is not opened; save it as CSV" if is_table else "an archive that is not opened; unpack it"
    raise UnknownLayout(f"is {what}", sample.source.name)


_ARCHIVE = Format(_is_archive, _name_archive)

FORMATS = (
    *(_LFS_POINTER, _ARCHIVE, OPENCLAW_DATABASE, HTTPRR, TABLE, TEXT_LOG, TOML_CASSETTE, YAML_CASSETTE),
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
        raise (_unknown_layout(content) or problem) if isinstance(problem, NotARecording) else problem


def _unknown_layout(content: SourceText) -> InputError | None:
    """Why a file that no format reads must not be passed over in silence. Code and prose quote requests freely."""
    source = content.source
    if not (has_recording_suffix(source) or source.suffix in (".log", ".toml", ".csv", ".xml")):
        return None
    stored = content.open().read(limits.MB)
    text = stored.replace(b"\\", b"")
    if not (addresses := mentioned_endpoints(text)):
        return None
    is_answered = re.search(rb"(?i)(?:input|prompt)_?tokens\W{1,5}\d", text)
    is_traffic = is_answered and (source.suffix == ".log" or _has_field_for(addresses, stored.replace(b"\\/", b"/")))
    message = f"{'holds' if is_traffic else 'may hold'} a request to a model in a layout that cannot be read"
    return (InputError if is_traffic else UnknownLayout)(f"{message}; {SETTING_HINT}", source.name)


def _has_field_for(addresses: list[str], text: bytes) -> bool:
    """A recorder gives an address a field of its own. Prose has it in a sentence, or in escaped quotes."""
    either = "|".join(map(re.escape, addresses[:20]))
    field = rf"""(?m)(?:^|[:=,>\[]) ?["']?(?:POST )?(?:https?:)?(?:{either})(?:\?[\w=&.-]*)?(?:["',<]| HTTP/|\r?$)"""
    return re.search(field.encode(), text) is not None
