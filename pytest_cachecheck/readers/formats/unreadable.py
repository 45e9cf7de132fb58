"""Files that cannot be read but may stand for traffic, and so must not be passed over in silence."""

import re

from ...dialects import mentioned_endpoints
from ...errors import InputError
from .. import limits
from ..content import SourceText
from ..damage import SETTING_HINT, YAML_SUFFIXES, Damage, UnknownLayout, has_recording_suffix
from .format import Format, Sample

_ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".7z", ".rar")
_PACKED_LOG = r"(?i)\.(?:jsonl?|ndjson|log|csv)[\d._-]*\.(?:lz4|br)$"
_BINARY_TABLES = (".xlsx", ".ods", ".parquet")


def _refuse_lfs_pointer(sample: Sample, damage: Damage, _: bool) -> tuple[()]:
    damage.recognised = sample.source.named or sample.source.suffix in (".har", ".httprr", *YAML_SUFFIXES)
    damage.note("a Git LFS pointer stands in for the file; run `git lfs pull`", 1)
    return ()


LFS_POINTER = Format(lambda sample: sample.start.startswith(b"version https://git-lfs."), _refuse_lfs_pointer)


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


ARCHIVE = Format(_is_archive, _name_archive)


def unknown_layout(content: SourceText) -> InputError | None:
    """The error for a file that no format reads, if it shows a request. Code and prose quote requests freely."""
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
