"""A report as one self-contained HTML page. On `paper` it keeps to what Qt can lay out as a PDF."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from inspector.reports.document import pictures
from inspector.reports.document.account import GLOSSARY
from inspector.reports.document.pictures import Picture
from inspector.reports.document.report import Report
from inspector.reports.places import whereabouts
from inspector.values.characters import visible
from inspector.views import sentences
from inspector.views.captions import ROLE_NAMES
from inspector.views.marks import message_marks, qualifiers, sign
from inspector.views.matrix import Matrix
from inspector.views.palette import LIGHT_TONES
from inspector.views.reconciled import LOOKS, action, money, row_words, testimonies
from inspector.workspace.listing import WORST_FIRST
from inspector.workspace.statistics.tables import Table, tabulate

# (chains shown in full, chains listed): past these a page stops being usable, and says so.
LIMITS = {"screen": (300, 20_000), "paper": (50, 1_000)}
_NARROW = 6  # the columns that fit across a page


def _shown(value: object) -> object:
    """Every value on its way into the page. Escaping follows, and is automatic."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value, keep="\n")
    return "" if value is None else value


def _marked(text: str, marks: Iterable[Sequence[Any]]) -> Markup:
    parts, at = [], 0
    for start, end, *tone in sorted(map(tuple, marks)):
        if tone != ["info"] and end > (start := max(start, at)):
            parts += [escape(_shown(text[at:start])), Markup("<u>{}</u>").format(_shown(text[start:end]))]
            at = end
    return Markup().join([*parts, escape(_shown(text[at:]))])


def _narrowed(table: Table) -> list[list[str]]:
    """Headings and rows. Columns that would run off the page are folded into the last one."""
    rows = [[cell.text for cell in row] for row in table.rows]
    if len(table.headings) <= _NARROW:
        return [table.headings, *rows]
    joint = "\n" if table.key == "outcomes" else ", "
    folded = [
        [
            *row[:2],
            joint.join(f"{h} {t}" for h, t in zip(table.headings[2:], row[2:], strict=True) if t != "0"),
        ]
        for row in rows
    ]
    return [[*table.headings[:2], "Of which"], *folded]


def _pieces(report: Report, drawn: list[Picture] | None) -> Iterator[str]:
    def draw(picture: Picture) -> Markup:
        if drawn is None:
            return Markup(picture.svg)
        drawn.append(picture)
        return Markup('<img src="picture" width="{}" height="{}">').format(pictures.WIDTH, picture.height)

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "pages"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        draw=draw, marked=_marked, narrowed=_narrowed, timeline=pictures.timeline, Matrix=Matrix, sign=sign,
        qualifiers=qualifiers, message_marks=message_marks, roles=ROLE_NAMES, whereabouts=whereabouts,
        explanation=sentences.explanation, tones=LIGHT_TONES,
        action=action, looks=LOOKS,
        row_words=row_words, money=money, testimonies=testimonies, glossary=GLOSSARY, paper=drawn is not None,
    )  # fmt: skip
    in_full, listed = LIMITS["screen" if drawn is None else "paper"]
    ordered = report.summaries.ordered_by(WORST_FIRST)
    overview = report.overview() if report.appendix else None
    in_full = min(in_full, len(ordered)) if report.appendix or report.is_single else 0
    return environment.get_template("report.html").generate(
        report=report,
        most=listed,
        listed=ordered[:listed],
        in_full=in_full,
        cases=report.cases(ordered[:in_full]),
        tables=tabulate(overview) if overview else [],
        plots=pictures.plots(overview) if overview else {},
    )


def write_page(report: Report, out: BinaryIO) -> None:
    for piece in _pieces(report, None):
        out.write(piece.encode())


def paper(report: Report) -> tuple[str, list[Picture]]:
    """The page, and the pictures that its images stand for, in order."""
    drawn: list[Picture] = []
    return "".join(_pieces(report, drawn)), drawn
