"""The middle pane: what would happen, why it stopped, the values and the history."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.protocol.finding import counted
from inspector.reports.places import whereabouts
from inspector.values.times import iso_time
from inspector.views.plain import plain_item, short_name
from inspector.views.sentences import headline, party
from ui.holds.values import ValuesView
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Card, LayoutPart, Pane, row
from ui.widgets.text import Label, Section

if TYPE_CHECKING:
    from inspector.signoff.holds.hold import Hold
    from inspector.signoff.holds.values import ValueTable

_MOST = 12  # sentences or messages in one card; the timeline has the rest


def case_pane(
    hold: Hold, links: Mapping[str, Callable[[], object]], load_approvals: Callable[[], object] | None
) -> Pane:
    """`links` leads to the same item elsewhere. `load_approvals` is given while there are none."""
    item = plain_item(str(hold.chain.baseline.get("item", "")))
    parts: list[LayoutPart] = [
        Label(headline(hold.chain) if hold.chain.harm else hold.would, "title"),
        Label(f"{item} · " * bool(item) + hold.place, "muted"),
        row(*(button(name, go, "link") for name, go in links.items()), None, spacing=2),
    ]
    if load_approvals:
        lack = Label("No approvals are loaded, so nothing here is compared with what was approved.")
        offer = row(lack, button("Load approvals…", load_approvals))
        offer.setStretch(0, 1)
        parts.append(Card(offer, tone="info", margin=8))
    if hold.waits_for:
        heading = Label("Approved, but nothing can be sent yet", "heading", tone="warn")
        parts.append(Card(heading, Label(f"It waits for {hold.waits_for}."), tone="warn"))
    if hold.changes:
        words = "Ready to send" if hold.is_ripe else "Reopened: the last decision no longer stands"
        heading = Label(words, "heading", tone="warn")
        parts.append(Card(heading, *_sentences(hold.changes), tone="warn"))
    parts += [Section("Why it needs you"), Card(*_reasons(hold), margin=12)]
    if hold.cautions:
        parts.append(
            Card(Label("Before you sign", "heading", tone="bad"), *_sentences(hold.cautions), tone="bad")
        )
    if (table := hold.values).rows:
        parts += [Section("The values"), ValuesView(_in_plain_words(hold, table))]
        if hold.chain.record:
            parts.append(Label(f"Approval: {short_name(hold.chain.record.origin)}", "muted"))
    parts += [Section("History"), Card(_history(hold), margin=12)]
    return Pane(*parts, None, role="canvas", margin=18)


def _in_plain_words(hold: Hold, table: ValueTable) -> ValueTable:
    """The item by its own number. The title says what the act is, so its code is shown only where it differs."""
    rows, name_slot = [], hold.chain.profile.guide.name_slot
    for each in table.rows:
        agrees = all(cell.state in ("value", "same", "absent") for cell in each.cells)
        if agrees and each.slot in ("item", name_slot):
            text = plain_item(each.cells[0].text) if each.slot == "item" else party(hold.chain)
            first = each.cells[0]._replace(text=text)
            rows.append(each._replace(cells=(first, *each.cells[1:])))
        elif not (agrees and each.slot == "ask"):
            rows.append(each)
    return table._replace(rows=rows)


def _sentences(texts: list[str] | tuple[str, ...], role: str | None = None) -> Iterator[QWidget]:
    yield from (Label(text, role) for text in texts[:_MOST])
    if texts[_MOST:]:
        yield Label(f"And {len(texts) - _MOST:,} more, which the timeline shows.", "muted")


def _reasons(hold: Hold) -> Iterator[LayoutPart]:
    assessment = hold.assessment
    yield row(Badge(assessment.heading, *assessment.look), None)
    leading = [assessment.sentence] if assessment.level == "match" or assessment.name else []
    said = [*leading, *filter(None, [hold.change_sentence]), *assessment.details]
    yield from _sentences(said[:1], "heading")
    yield from _sentences(said[1:])
    yield Label(hold.why)
    if hold.quote:
        yield Label(f"“{hold.quote}”")
    yield from _sentences(hold.slips, "muted")
    if hold.cause:
        yield Label(f"See {whereabouts(hold.chain)[hold.cause.message.at]}.", "muted")


def _history(hold: Hold) -> QGridLayout:
    from inspector.signoff.holds.story import tell

    grid, messages = QGridLayout(), hold.chain.messages
    grid.setVerticalSpacing(3)
    grid.setColumnStretch(2, 1)
    if earlier := len(messages[:-_MOST]):
        grid.addWidget(Label(counted(earlier, "earlier message"), "muted"), 0, 1)
    for at, message in enumerate(messages[-_MOST:], 1):
        words, faults = tell(hold.chain, message)
        time = message.entry.time
        grid.addWidget(
            Label(f"{message.at + 1}." if time is None else iso_time(time)[11:16], "muted", wrap=False), at, 0
        )
        grid.addWidget(Label(words, wrap=len(words) > 60), at, 1)
        grid.addWidget(Label(faults, tone="bad"), at, 2)
    return grid
