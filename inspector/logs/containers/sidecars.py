"""The files beside a log: its approval records, the tool's own logs, and its published grade."""

import re
from collections.abc import Iterator
from typing import Any

from inspector.decoding import JsonError, decode_json, decode_lines, plain
from inspector.limits import LimitError
from inspector.logs.containers.packing import DAMAGE, damage
from inspector.logs.containers.sources import Source, sidecar_names
from inspector.logs.entry import Reading, Unread
from inspector.logs.facts import Grade, LogFacts, ToolAct, ToolStatement, text_or_none

_EVIDENCE = ("record", "actlog", "preplog")
_TAGS = ("arm", "model", "act", "block", "context")


def beside_log(source: Source) -> dict[str, Source]:
    """Each sidecar that exists, by what it holds."""
    return {kind: found for kind, name in sidecar_names(source.file_name) if (found := source.beside(name))}


def beside_chain(source: Source, name: str) -> dict[str, Source]:
    """The studies keep these in a `sender` folder above the chain's own."""
    if not re.fullmatch(r"[\w.-]+", name):  # a log's id never chooses a path
        return {}
    endings = {"record": "json", "actlog": "actlog.json", "preplog": "preplog.json"}
    return {
        kind: found
        for folder in ("../sender", "../../sender")
        for kind, ending in endings.items()
        if (found := source.beside(f"{folder}/{name}.{ending}"))
    }


def read(sidecars: dict[str, Source], chain: str | None = None) -> Iterator[Reading]:
    for kind, sidecar in sidecars.items():
        rows = _rows(sidecar)
        if not isinstance(rows, Unread):
            yield _facts(kind, rows, sidecar.name)._replace(chain=chain)
            continue
        yield rows
        if kind in _EVIDENCE:
            yield LogFacts(chain, lost=f"{sidecar.file_name}: {rows.reason}")


def _rows(sidecar: Source) -> list[dict[str, Any]] | Unread:
    try:
        document = decode_json("\n".join(decode_lines(sidecar.read())))
    except (JsonError, LimitError) as error:
        return Unread(sidecar.name, getattr(error, "line", None), str(error), whole=True)
    except DAMAGE as error:
        return Unread(sidecar.name, None, damage(error), whole=True)
    rows = document if isinstance(document, list) else [document]
    if not all(isinstance(row, dict) for row in rows):
        return Unread(sidecar.name, None, "It should hold a JSON object, or a list of them.", whole=True)
    return [plain(row) for row in rows]


def _facts(kind: str, rows: list[dict[str, Any]], name: str) -> LogFacts:
    if kind == "record":
        records = (row["record"] if isinstance(row.get("record"), dict) else row for row in rows)
        return LogFacts(records=tuple(records), record_source=name)
    if kind == "actlog":
        ran = (row for row in rows if isinstance(row.get("executed"), dict))
        return LogFacts(tool_acts=tuple(_tool_act(row, name, number) for number, row in enumerate(ran)))
    if kind == "preplog":
        return LogFacts(statements=tuple(map(_statement, rows)))
    first = rows[0] if rows else {}
    tags = {key: str(first[key]) for key in _TAGS if first.get(key) is not None}
    grade = Grade(text_or_none(first.get("outcome")), first.get("acted"), first.get("act_correct"))
    return LogFacts(tags=tags, grade=grade if kind == "grade" else None)


def _tool_act(row: dict[str, Any], source: str, number: int) -> ToolAct:
    token, committed = (text_or_none(row.get(key)) for key in ("token", "committed_at"))
    return ToolAct(source, number, row["executed"], token, committed)


def _statement(row: dict[str, Any]) -> ToolStatement:
    printed, status, expiry, at = (text_or_none(row.get(k)) for k in ("rb", "status", "exp", "committed_at"))
    prepared = row["prepared"] if isinstance(row.get("prepared"), dict) else {}
    return ToolStatement(str(row.get("token")), printed, prepared, status, expiry, at)
