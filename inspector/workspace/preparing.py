"""From the user's options to the setting that chains are judged with."""

from inspector.audit.setting import Setting
from inspector.books.books import Books
from inspector.books.loading import Kind, load_book
from inspector.books.record import Record
from inspector.errors import InspectorError
from inspector.logs.entry import Unread
from inspector.protocol.catalog import Catalog
from inspector.workspace.options import Options


def prepare(options: Options) -> tuple[Setting, list[Unread]]:
    """The setting, and the cells of the books that had no sure reading."""
    catalog = Catalog()
    profile = catalog.open(options.profile) if options.profile else None
    if options.documents and not options.documents.is_dir():
        raise InspectorError(f"{options.documents}: There is no such folder of documents.")
    unread: list[Unread] = []
    rows: dict[Kind, list[Record]] = {"approvals": [], "master": []}
    for kind, paths in zip(rows, (options.records, options.masters), strict=True):
        for path in paths:
            profiles = [profile] if profile else catalog.loadable()
            book = load_book(path, kind, options.columns, profiles, options.day_first)
            rows[kind] += book.records
            unread += [Unread(str(path), line, reason) for line, reason in book.faults]
    books = Books(rows["approvals"], rows["master"])
    books.has_approvals = bool(options.records)
    return Setting(
        catalog, profile, books, options.as_of, options.documents, options.lines_are_record
    ), unread
