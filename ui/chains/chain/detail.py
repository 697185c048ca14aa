"""The detail pane: one message as it was logged, and all that the audit says of it."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QWidget

from inspector.audit.model import Chain, Message, Quote
from inspector.errors import InspectorError
from inspector.protocol.checks.readback import TIERS
from inspector.protocol.finding import Finding, counted
from inspector.reports.places import places_of, spelled_out, whereabouts
from inspector.values.times import plain_time
from inspector.views.captions import ROLE_NAMES, TIER_SIGNS, readback_of, readback_remark
from inspector.views.marks import gravest_first, line_changes, message_marks, qualifiers, sign, value_spans
from inspector.views.plain import short_name
from ui.chains.chain.focus import Focus
from ui.chains.reviewing import review_finding
from ui.shell.help import FindingHelp
from ui.shell.session import Session
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Card, Flow, LayoutPart, Pane, clear, column, row, scrolling
from ui.widgets.marked import MarkedText
from ui.widgets.text import FactList, Label, Section, Sentence, clipped, tooltip

_MOST_CARDS = 20


class Detail(Pane):
    hold_wanted = Signal()
    row_wanted = Signal()

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__(margin=0, spacing=0)
        self._session, self._focus = session, focus
        self._notes: dict[int, list[str]] = {}
        self._noted = False
        self.title, self.route = Label(role="title"), Label(role="muted")
        self._heading = Section()
        self.raw = MarkedText("The message as logged", tallest=260)
        self._verdict, self._tiers, self._sources, self._about = column(), _Tiers(), column(), FactList({})
        self.compose = button("Open in Compose", self.open_in_compose, "link")
        self.profile = button("Show its profile", self.show_profile, "link")
        heading = row(self._heading, self.compose)
        heading.setStretch(0, 1)
        self.page = Pane(
            column(self.title, self.route, spacing=3),
            heading,
            self.raw,
            self._verdict,
            self._tiers,
            self._sources,
            Section("This chain"),
            self._about,
            row(self.profile, None),
            None,
            spacing=6,
            margin=14,
        )
        self._area = scrolling(self.page)
        self.review = button("Review hold", self.hold_wanted.emit, "primary")
        self.reconcile = button("Show in Reconcile", self.row_wanted.emit)
        self._footer = footer = QFrame()
        footer.setProperty("role", "footer")
        footer.setLayout(row(self.reconcile, self.review, None, spacing=6, margin=10))
        self.body.addWidget(self._area)
        self.body.addWidget(footer)
        focus.chain_changed.connect(self._read_notes)
        focus.moved.connect(self._fill)
        session.ledger_changed.connect(self._refresh_notes)
        session.loaded.connect(self._refresh_notes)
        session.theme_changed.connect(self._fill)
        self._fill()

    def findings(self) -> list[Finding]:
        """Those at the selected message, the gravest first. The first message also has the chain's own."""
        chain, at = self._focus.chain, self._focus.at
        return gravest_first([f for f in chain.findings if (f.at or 0) == at]) if chain else []

    def open_in_compose(self) -> None:
        if (chain := self._focus.chain) and (message := self._focus.message):
            self._session.open_in_compose(chain, message)

    def show_profile(self) -> None:
        if chain := self._focus.chain:
            self._session.show_profile(chain.profile.name)

    def copy_message(self) -> None:
        if message := self._focus.message:
            QGuiApplication.clipboard().setText(message.entry.text)

    def annotate(self, finding: Finding) -> None:
        from ui.reconcile.signing import NoteDialog

        self._noted = True
        if chain := self._focus.chain:
            NoteDialog(self._session, chain, finding, self).open()

    def _refresh_notes(self) -> None:
        before = self._notes
        self._read_notes()
        if self._notes != before:
            scrolled = self._area.verticalScrollBar().value()
            self._fill()
            self._area.verticalScrollBar().setValue(scrolled)

    def _read_notes(self) -> None:
        self._notes = {}
        # Opening the ledger takes a moment, which the first chains on screen must not wait for.
        if (chain := self._focus.chain) and chain.findings and (self._noted or not self._session.loading):
            from ui.holds.notes import notes_on

            self._noted = True
            try:
                self._notes = notes_on(self._session, chain)
                self._add_reviews(chain)
            except InspectorError as error:
                self._session.announce(f"Notes on findings cannot be shown. {error}", "warn")

    def _add_reviews(self, chain: Chain) -> None:
        if (reviews := self._session.reviews) and (summary := self._session.summaries.with_id(chain.id)):
            for at, finding in enumerate(chain.findings):
                if finding.severity != "note" and (review := reviews.of_finding(summary, finding)):
                    self._notes.setdefault(at, []).append(str(review))

    def mark_reviewed(self, finding: Finding) -> None:
        if (chain := self._focus.chain) and (summary := self._session.summaries.with_id(chain.id)):
            review_finding(self._session, summary, finding, self)

    def name_tool(self) -> None:
        from ui.profiles.tools import ToolDialog

        if (
            (chain := self._focus.chain)
            and (message := self._focus.message)
            and (call := message.entry.logged.call)
        ):
            ToolDialog(self._session, call, chain.profile, self).open()

    def _fill(self) -> None:
        chain, message = self._focus.chain, self._focus.message
        clear(self._verdict)
        clear(self._sources)
        for part in (self.page, self._footer):
            part.setVisible(message is not None)
        if chain is None or message is None:
            return
        entry, line = message.entry, message.line
        name = f"{ROLE_NAMES[message.role]} {line.id or ''}" if line else ROLE_NAMES[message.role]
        self.title.setText(
            f"{name} in prose" if message.form == "prose" and message.role != "refusal" else name
        )
        when = entry.when if entry.time is None else plain_time(entry.time)
        route = " → ".join(filter(None, (message.sender, message.receiver)))
        self.route.setText("\n".join(filter(None, (route, when, whereabouts(chain)[message.at]))))
        places = spelled_out(places_of(chain, message), "\n")
        self.route.setToolTip(tooltip(f"{entry.when or ''}\n{places}".strip()))
        self._heading.setText("As logged" if entry.delivered else "Refused, never delivered")
        self.raw.show_text(entry.text, message_marks(chain, message, self._focus.slot))
        self._tiers.fill(chain, message, self._focus.until)
        self.profile.setVisible(not chain.profile.is_core)
        self._about.set({name: text for name, text in _about(chain).items() if text})
        for holder, made in ((self._verdict, self._parts), (self._sources, _sources)):
            if parts := list(made(chain, message)):
                group = QWidget()  # shown as one, since showing each part would lay the pane out again
                group.setLayout(column(*parts, spacing=6))
                holder.addWidget(group)
        self._area.verticalScrollBar().setValue(0)

    def _parts(self, chain: Chain, message: Message) -> Iterator[LayoutPart]:
        if message.inferred:
            yield Label(
                "The log does not say where this message belongs. Its place is inferred.", tone="warn"
            )
        if not message.checked and message.role in ("handover", "reissue", "readback", "report"):
            yield Label("Not checked: nothing in this text could be compared with the baseline.", tone="warn")
        if findings := self.findings():
            yield Section("Findings")
            yield from (self._card(chain, message, finding) for finding in findings[:_MOST_CARDS])
            if findings[_MOST_CARDS:]:
                yield Label(
                    f"The Findings tab has {counted(len(findings) - _MOST_CARDS, 'more finding')}.", "muted"
                )

    def _card(self, chain: Chain, message: Message, finding: Finding) -> Card:
        shown, profile, slot = sign(finding), chain.profile, finding.slot
        heading = row(Badge(*shown), Label(profile.label(slot) if slot else "", "heading"), spacing=6)
        heading.setStretch(1, 1)
        values = [profile.readable(slot or "", value) for value in (finding.expected, finding.found) if value]
        parts: list[LayoutPart] = [heading, Sentence(finding.message, value_spans(finding.message, *values))]
        facts = [
            finding.severity.title(),
            f"by {finding.agent}" if finding.agent else "",
            *qualifiers(finding),
        ]
        parts.append(Label(" · ".join(filter(None, facts)), "muted"))
        if (held := finding.recovered) and message.target:
            sent = message.target.entry.text
            parts += [
                Section("The line that was sent"),
                MarkedText("The line that was sent", sent, line_changes(sent, held, "digest")),
            ]
            parts += [
                Section("The line that the digest fits"),
                MarkedText("The recovered line", held, line_changes(held, sent, "bad")),
            ]
        position = next(at for at, each in enumerate(chain.findings) if each is finding)
        parts += [Label(note, tone="info") for note in self._notes.get(position, [])]
        links = [
            button("Add note…", partial(self.annotate, finding), "link"),
            button("Explain", lambda: FindingHelp(self, finding.code).show(), "link"),
        ]
        if finding.severity != "note" and self._session.summaries:
            links.insert(0, button("Review…", partial(self.mark_reviewed, finding), "link"))
            links.append(
                button("Find more", partial(self._session.show_matching, f"finding:{finding.code}"), "link")
            )
        if finding.code in ("unclassified-call", "inferred-act"):
            parts.append(row(button("Say what this tool does…", self.name_tool), None))
        return Card(*parts, Flow(*links, spacing=0), spacing=4)


def _verdicts(verdicts: dict[str, Badge]) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(1, 1)
    for at, (name, badge) in enumerate(verdicts.items()):
        grid.addWidget(Label(name, "muted", wrap=False), at, 0)
        grid.addWidget(badge, at, 1, Qt.AlignmentFlag.AlignLeft)
    return grid


class _Tiers(QWidget):
    """Nearly every message has these, so they are kept and refilled."""

    def __init__(self) -> None:
        super().__init__()
        self._heading, self._remark = Section(), Label(role="muted")
        self._badges = {tier: Badge() for tier in TIERS}
        grid = _verdicts({f"{n}  {tier.title()}": self._badges[tier] for n, tier in enumerate(TIERS, 1)})
        self.setLayout(column(self._heading, grid, self._remark, spacing=6))

    def fill(self, chain: Chain, message: Message, until: int | None) -> None:
        readback = readback_of(message)
        if readback is None or readback.verdict is None or (until is not None and readback.at > until):
            self.hide()
            return
        name = f", {readback.line.id}" if readback.line and readback.line.id else ""
        self._heading.setText("The five tiers" if readback is message else f"Its readback{name}")
        for tier, badge in self._badges.items():
            badge.set(*TIER_SIGNS[readback.verdict.tiers[tier]])
        self._remark.setText(remark := readback_remark(chain, readback) or "")
        self._remark.setVisible(bool(remark))
        self.show()


def _sources(chain: Chain, message: Message) -> Iterator[LayoutPart]:
    yield from _recorded(message)
    if message.quote:
        yield from _document(message.quote)
    if (message.form != "line" or message.role == "act") and message.values:
        yield Section("Read from the prose" if message.form == "prose" else "Values")
        profile = chain.profile
        yield FactList({profile.label(key): profile.readable(key, v) for key, v in message.values.items()})


def _recorded(message: Message) -> Iterator[LayoutPart]:
    logged = message.entry.logged
    facts: dict[str, Badge] = {}
    if logged.passed is not None:
        facts["The log's verdict"] = Badge(*TIER_SIGNS["pass" if logged.passed else "fail"])
        if message.verdict:
            facts["Ours"] = Badge(*TIER_SIGNS["pass" if message.verdict.passed else "fail"])
    said = [*logged.reasons, *filter(None, [logged.refused])]
    if facts or said:
        yield Section("Recorded in the log")
        yield _verdicts(facts)
        yield from (Label(clipped(reason, 600), "muted") for reason in said[:_MOST_CARDS])


def _document(quote: Quote) -> Iterator[LayoutPart]:
    yield Section("The document cited")
    found = "The quoted words are marked." if quote.words else "The quoted words are not in the lines cited."
    yield Label(f"{PurePath(quote.path).name}. {found}", "muted")
    marks = [
        (*quote.cited, "info" if quote.words else "warn"),
        *([(*quote.words, "good")] if quote.words else []),
    ]
    yield MarkedText("The document cited", quote.text, marks, tallest=240)


def _about(chain: Chain) -> dict[str, str]:
    return {
        "Id": chain.id,
        "Profile": chain.profile.name + f", version {chain.profile.version}" * (not chain.profile.is_core),
        "Baseline": short_name(chain.record.origin)
        if chain.record
        else "The first handover; no approval record"
        if chain.hops
        else "",
        "The log's ending": chain.ending,
        "Tags": ", ".join(f"{name}: {value}" for name, value in chain.tags.items()),
    }
