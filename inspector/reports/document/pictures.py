"""A report's pictures, in the plain SVG that both browsers and Qt draw."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from inspector.audit.model import Chain
from inspector.values.characters import visible
from inspector.views.captions import Caption, captions, lanes
from inspector.views.palette import LIGHT_TONES, SHADES
from inspector.workspace.statistics.overview import FLOOR, Overview

INK, MUTED, RULE = "#171c26", "#566176", "#d5dae2"
WIDTH = 680
_ROW = 30
_ROWS = 24  # a picture of this many messages still fits on a page
_LANES = (30, 470)  # the left and right edge of the lanes; verdicts stand to their right
_BARS = 15
_SERIES = {shade.words: shade.tone for shade in SHADES} | {"on form alone": "warn", "on a value": "bad"}


class Picture(NamedTuple):
    svg: str
    height: int
    description: str


def _picture(parts: list[str], height: int, description: str) -> Picture:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        f'width="{WIDTH}" height="{height}" '
        f'role="img" aria-label="{escape(visible(description))}">'
    )
    return Picture(f"{head}{''.join(parts)}</svg>", height, description)


def _text(
    x: float, y: float, text: str, room: float, colour: str = INK, anchor: str = "start", bold: bool = False
) -> str:
    text, fits = visible(text), max(int(room / 5.9), 2)
    shown = text if len(text) <= fits else f"{text[: fits - 1]}…"
    style = (
        f'font-size="11" fill="{colour}" text-anchor="{anchor}" font-weight="{"bold" if bold else "normal"}"'
    )
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(shown)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, dashed: bool = False) -> str:
    dashes = ' stroke-dasharray="4 3"' if dashed else ""
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}" stroke-width="1.2"{dashes}/>'


def _box(x: float, y: float, width: float, height: float, colour: str, radius: int = 0) -> str:
    place = f'x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}"'
    return f'<rect {place} rx="{radius}" fill="{colour}"/>'


def timeline(chain: Chain) -> Iterator[Picture]:
    """A lane for each agent and an arrow for each message, a page's worth at a time."""
    drawn = captions(chain)
    for start in range(0, len(drawn), _ROWS):
        page = drawn[start : start + _ROWS]
        names = lanes(drawn) if len(lanes(drawn)) <= 8 else lanes(page)
        step = (_LANES[1] - _LANES[0]) / max(len(names), 1)
        places = {name: _LANES[0] + step * (at + 0.5) for at, name in enumerate(names)}
        height = 34 + _ROW * len(page)
        parts = []
        for name, x in places.items():
            parts += [_line(x, 22, x, height, RULE), _box(x - step / 2 + 2, 0, step - 4, 22, "#f1f3f6", 5)]
            parts.append(_text(x, 15, name, step - 4, INK, "middle", True))
        for at, caption in enumerate(page):
            parts += _message(caption, start + at + 1, 48 + _ROW * at, places)
        yield _picture(parts, height, f"Timeline of messages {start + 1} to {start + len(page)}")


def _message(caption: Caption, number: int, y: int, places: dict[str, float]) -> Iterator[str]:
    colour = LIGHT_TONES[caption.tone].ink
    start, end = places.get(caption.start or ""), places.get(caption.end or "")
    if start is None:
        start = (end or _LANES[0]) + 40
    if end is None or end == start:
        end = start + 40
    if not caption.delivered:
        end = (start + end) / 2
    back = 7 if end < start else -7
    yield _text(0, y + 3, str(number), 40, MUTED)
    yield _line(start, y, end, y, colour, caption.dashed)
    if caption.delivered:
        yield f'<path d="M{end:.0f} {y}l{back} -4v8z" fill="{colour}"/>'
    else:
        yield _line(end, y - 4, end, y + 4, colour)
    left = min(start, end) + 9
    yield _text(left, y - 6, f"{caption.label} {caption.note}", _LANES[1] + 10 - left)
    for at, sign in enumerate(caption.signs[:2]):
        more = f" +{len(caption.signs) - 2}" if at == 1 and caption.signs[2:] else ""
        offset = 12 * at - 6 if caption.signs[1:] else 0
        yield _text(
            _LANES[1] + 14,
            y + offset,
            sign.text + more,
            WIDTH - _LANES[1] - 14,
            LIGHT_TONES[sign.tone].ink,
            bold=True,
        )


def plots(overview: Overview) -> dict[str, Picture]:
    """By the key of the table that each one illustrates."""
    refusing = [group for group in overview.groups if group.on_form or group.on_value]
    drawn: dict[str, list[tuple[str, dict[str, float]]]] = {
        "verdicts": [(g.name, {s.words: g.shades[s] for s in overview.shades}) for g in overview.groups],
        "agents": [(each.name, {"chains": each.chains}) for each in overview.agents],
        "slots": [(each.name, {"chains": each.chains}) for each in overview.slots],
        "refusals": [(g.name, {"on form alone": g.on_form, "on a value": g.on_value}) for g in refusing],
        "lines": [
            (row.agent, {f"% valid (the floor is {FLOOR:.0%})": _percent(row.valid.share)})
            for row in overview.validity
        ],
        "hops": [(f"hop {hop.name}", {"characters of traffic": round(hop.traffic)}) for hop in overview.hops],
    }
    return {key: _bars(rows, f"Bar chart of {key}") for key, rows in drawn.items() if rows}


def _percent(share: float) -> int:
    return 100 if share == 1 else min(round(100 * share), 99)


def _ink(series: str) -> str:
    return LIGHT_TONES[_SERIES.get(series, "plain")].ink


def _bars(rows: Sequence[tuple[str, dict[str, float]]], description: str) -> Picture:
    scale = (WIDTH - 190) / (max(sum(values.values()) for _, values in rows) or 1)
    parts, x, y = [], 130.0, 0
    for name in rows[0][1]:
        width = 24 + 6.2 * len(name)
        if x + width > WIDTH:
            x, y = 130.0, y + 16
        parts += [
            _box(x, y + 2, 10, 10, _ink(name), 2),
            _text(x + 14, y + 11, name, 300, MUTED),
        ]
        x += width
    for name, values in rows[:_BARS]:
        x, y = 130.0, y + 21
        parts.append(_text(122, y + 12, name, 122, INK, "end"))
        for series, value in values.items():
            if value:
                parts.append(_box(x, y, max(value * scale - 1, 1), 16, _ink(series)))
                labels = (f"{value:,} {series}", f"{value:,}") if len(values) > 1 else ()
                if label := next((text for text in labels if value * scale > 8 + 6.5 * len(text)), None):
                    parts.append(_text(x + 4, y + 12, label, WIDTH, "#ffffff"))
                x += value * scale
        parts.append(_text(x + 5, y + 12, f"{sum(values.values()):,}", 60, MUTED))
    if rows[_BARS:]:
        y += 21
        parts.append(_text(130, y + 12, f"The table has {len(rows) - _BARS:,} more.", 400, MUTED))
    return _picture(parts, y + 22, description)
