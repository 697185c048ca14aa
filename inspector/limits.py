"""How much input is too much. Each limit is far above real use, and docs/logs.md states them."""

from inspector.errors import InspectorError

MIB = 1 << 20
LINE_LENGTH = 1 * MIB  # characters in one message or line of text
ROW_LENGTH = 64 * MIB  # characters in one line of JSON
JSON_DEPTH = 200
DOCUMENT_SIZE = 256 * MIB  # a file that has to be read whole: one JSON document, or a book
UNPACKED_SIZE = 8192 * MIB  # one packed file, or one member of an archive
PACKING_RATIO = 500  # unpacked to packed, once past 32 MiB
ARCHIVE_DEPTH = 3  # archives inside archives
SCATTERED_SPANS = 1_000_000  # the spans of one run, times the files that hold them
LISTED_LINES = 10_000  # unread lines listed one by one for a file; the rest are counted


class LimitError(InspectorError):
    """The message finishes a sentence that starts with the file's name."""


def check_unpacked(unpacked: int, packed: int, limit: int = UNPACKED_SIZE) -> None:
    if unpacked > limit:
        raise LimitError(f"It unpacks to more than the limit of {limit // MIB:,} MiB.")
    if unpacked > max(32 * MIB, packed * PACKING_RATIO):
        raise LimitError(f"It unpacks to more than the limit of {PACKING_RATIO} times its packed size.")
