"""The Compose screen. The text is the one truth; every other part shows the line under its cursor."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from inspector.audit.model import Chain, Message
from inspector.errors import InspectorError
from inspector.protocol.line import Line
from inspector.protocol.profiles.profile import Profile
from inspector.protocol.twin import digest
from inspector.workbench import tokens
from inspector.workbench.compose.completion import Completions, complete
from inspector.workbench.compose.drafts import draft_from
from inspector.workbench.compose.english import in_english
from inspector.workbench.compose.exchange import Checked, Exchange, Knowledge, standing
from inspector.workbench.compose.fixes import fixes
from inspector.workbench.compose.replies import KINDS, Replies, handover_of, wants
from inspector.workbench.profiles.release.costs import example_line
from inspector.workspace.summary import Summary
from ui.compose.bar import DraftBar
from ui.compose.editor import LineEditor
from ui.compose.form import LineForm, TwinView
from ui.compose.knowledge import KnowledgePane
from ui.compose.pinning import PinDialog
from ui.compose.question import Question
from ui.compose.verdicts import LINE_LOOKS, MOST_REMARKS, Remarks, Verdicts
from ui.profiles.watcher import ProfileWatcher
from ui.shell.actions import Action
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Card, Pane, column, row, scrolling, splitter
from ui.widgets.text import ElidedLabel, Label, Section, tooltip

_BUILD_KEYS = dict(
    zip(
        KINDS,
        ("Ctrl+R", "Ctrl+Shift+R", "Ctrl+Shift+A", "Ctrl+D", "Ctrl+Shift+X", "Ctrl+Shift+U"),
        strict=True,
    )
)
_STANDING_WORDS = {"fail": "Fails", "warn": "Warning", "partial": "Unchecked", "pass": "Passes", "empty": ""}
_PROMPTS = {
    "acc": "The criteria that the receiver takes from the brief, such as len:200w fmt:md",
    "do": "What the receiver will produce, as one word",
}


class ComposeScreen(Screen):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.lines: list[Checked] = []
        self._text: str | None = None  # as last checked
        self._row = -1  # as last shown
        self._profile: Profile | None = None
        self._known = Knowledge()
        self._counting = self._warming = False
        self.bar = DraftBar(session)
        self._exchange = Exchange(self.bar.catalog)
        self.editor = LineEditor(self._completions)
        self.standing, self.headline = Badge(), ElidedLabel(role="title")
        self.english, self.remarks, self.verdicts = Label(), Remarks(), Verdicts()
        self.figures, self._which = ElidedLabel(role="muted"), Section()
        self.knowledge, self.form, self.twin = KnowledgePane(), LineForm(), TwinView()
        self.views = QTabWidget()
        self.views.setAccessibleName("Views of the line")
        self.builders = {kind: button(kind, partial(self.build, kind)) for kind in KINDS}
        self._example = button("Start from an example", self._add_example, "primary")
        self.pin_button = button("Pin…", self.pin)
        self.profile_link = button("Edit the profile", self._show_profile, "link")
        self.origin, self.chain_link = Label(role="muted"), button("Show the chain", self._show_chain, "link")
        self.unsaved, self.unsaved_switch = Label(), button("", self._switch_unsaved, "link")
        self._unsaved_note = Card(note := row(self.unsaved, self.unsaved_switch), tone="warn", margin=6)
        note.setStretch(0, 1)
        self._lay_out()
        session.jobs.next_turn(self._add_views)  # which show the line, and are half the cost of the screen

        self.editor.textChanged.connect(self._follow)
        self.editor.cursorPositionChanged.connect(self._follow)
        self.remarks.fixed.connect(self._mend)
        self.form.edited.connect(self.editor.replace_row)
        self.twin.edited.connect(self.editor.replace_row)
        self.views.currentChanged.connect(self._show_row)
        self.knowledge.changed.connect(self._learn)
        self.bar.switched.connect(self._show_draft)
        self.bar.profile_changed.connect(self._judge_afresh)
        session.compose_requested.connect(self._receive)
        ProfileWatcher.of(session).compose_requested.connect(self.bar.write_in)
        session.summaries_changed.connect(self._say_origin)
        session.theme_changed.connect(self._retheme)
        self._show_draft()

    def commands(self) -> list[Action]:
        builders = [
            Action(
                f"build-{kind.split()[0].lower()}", f"Build the {kind.lower()}", partial(self.build, kind),
                "Compose", keys, self._has_handover, divided=kind == "Readback",
            )
            for kind, keys in _BUILD_KEYS.items()
        ]  # fmt: skip
        return [
            Action("new-draft", "New draft", self.bar.add, "Compose", "Ctrl+N"),
            Action("close-draft", "Close this draft", self.bar.drop, "Compose"),
            Action(
                "reopen-draft",
                "Reopen the closed draft",
                self.bar.reopen,
                "Compose",
                "",
                lambda: bool(self.bar.closed),
            ),
            Action("example", "Add an example handover", self._add_example, "Compose"),
            Action(
                "complete", "Complete", self.editor.offer_completions, "Compose", "Ctrl+Space", divided=True
            ),
            Action("fix", "Apply the first fix", self._apply_first_fix, "Compose", "Alt+Return"),
            Action("next-fault", "Go to the next fault", self._next_fault, "Compose", "F8"),
            Action(
                "pin",
                "Pin this exchange to its profile…",
                self.pin,
                "Compose",
                "Ctrl+P",
                self._has_lines,
                divided=True,
            ),
            Action(
                "pin-line", "Pin only this line…", partial(self.pin, False), "Compose", "", self._has_lines
            ),
            *builders,
            Action(
                "compose-to-profile",
                "Edit this line's profile",
                self._show_profile,
                "Compose",
                "",
                lambda: bool(self._profile_name()),
                divided=True,
            ),
            Action(
                "compose-to-chain",
                "Show the chain that this came from",
                self._show_chain,
                "Compose",
                "",
                lambda: self._source() is not None,
            ),
        ]

    def activate(self) -> None:
        self.bar.read_profiles()
        self.editor.setFocus()
        if not self._counting and not self._warming:
            self._warming = True
            self.session.jobs.start(lambda _: tokens.count_tokens(""), self._warmed)

    def save_work(self) -> None:
        self.bar.save()

    def build(self, kind: str) -> None:
        if (handover := handover_of(self._current())) is None:
            return

        def write(stated: Mapping[str, str]) -> None:
            self.editor.add_row(Replies(handover, self.lines, self._known.record, stated).build(kind))
            self.editor.setFocus()

        if kind == "Readback" and (needed := wants(handover.line)):
            Question(self, "Build the readback", {key: _PROMPTS[key] for key in needed}, write).open()
            return
        try:
            write({})
        except InspectorError as error:
            self.session.announce(f"The {kind.lower()} cannot be built. {error}", "warn")

    def pin(self, whole: bool = True) -> None:
        current = self._current()
        lines = self.lines if whole or current is None else self._exchange.check(current.line.text)
        name = next((c.line.profile.name for c in lines if not c.line.profile.is_core), None)
        watcher = ProfileWatcher.of(self.session)
        try:
            if name is None:
                raise InspectorError("Choose a profile above, or name one with p=.")
            profile = watcher.shelf.draft_of(watcher.catalog(), name)
        except InspectorError as error:
            self.session.announce(f"This cannot be pinned. {error}", "warn")
            return

        def pinned() -> None:
            watcher.shelf.keep()
            self.bar.read_profiles()
            self.session.announce(
                f"Pinned to {name}. It is an unsaved edit until you save the profile.", "good"
            )

        PinDialog(self, profile, self.bar.draft, lines, pinned).open()

    def _profile_name(self) -> str:
        current = self._current()
        own = current.line.profile.name if current and not current.line.profile.is_core else ""
        return self.bar.draft.profile or own

    def _show_profile(self) -> None:
        self.session.show_profile(self._profile_name())

    def _source(self) -> Summary | None:
        draft = self.bar.draft
        found = self.session.summaries.with_id(draft.chain) if draft.chain else None
        return found if found and found.source == draft.log else None

    def _show_chain(self) -> None:
        if source := self._source():
            self.session.show_chain(source)

    def _say_origin(self) -> None:
        """A copy can pass where its chain did not, as a second payment of one bill does."""
        source = self._source()
        found = f" The audit says: {source.standing}." if source else ""
        self.origin.setText(f"A copy, checked without the master or the other chains.{found}")
        self.origin.setVisible(bool(self.bar.draft.chain))
        self.chain_link.setVisible(source is not None)

    def _has_lines(self) -> bool:
        return bool(self.lines)

    def _switch_unsaved(self) -> None:
        self.bar.uses_unsaved = not self.bar.uses_unsaved
        self.bar.read_profiles()

    def _say_if_unsaved(self) -> None:
        named = {self.bar.draft.profile or c.line.word("p") for c in self.lines} | {self.bar.draft.profile}
        name = next((name for name in self.bar.unsaved if name in named), None)
        self._unsaved_note.setVisible(name is not None)
        if name is not None:
            loads = self.bar.unsaved[name] is not None
            self.unsaved.setText(
                f"Read under your unsaved edits to {name}, which no audit uses yet."
                if loads and self.bar.uses_unsaved
                else f"Your unsaved edits to {name} are not used{'' if loads else ', since they do not load'}."
            )
            self.unsaved_switch.setText("Use the saved profile" if self.bar.uses_unsaved else "Use them")
            self.unsaved_switch.setVisible(loads)

    def _lay_out(self) -> None:
        for kind, each in self.builders.items():
            each.setToolTip(tooltip(f"Build this handover's {kind.lower()} ({_BUILD_KEYS[kind]})"))
        top = Pane(
            row(self.bar, None, Label("Build", "muted", wrap=False), *self.builders.values(), spacing=6),
            role="bar",
            margin=8,
        )
        about = Pane(self.remarks, self.english, self.figures, None, margin=2)
        text = splitter("text", (self.editor, 310), (Card(scrolling(about)), 220), stretch=0, vertical=True)
        text.setProperty("role", "gap")
        text.setHandleWidth(10)
        heading = row(self.headline, self.standing, None, self.profile_link, self._example, self.pin_button)
        origin = row(self.origin, self.chain_link)
        origin.setStretch(0, 1)
        middle = Pane(heading, origin, text, self._unsaved_note, role="canvas")
        middle.body.setStretch(2, 1)
        checks = scrolling(
            Pane(self._which, self.verdicts, None, Section("The sender holds"), self.knowledge)
        )
        checks.setMinimumWidth(250)
        self.views.setMinimumWidth(270)
        self.setLayout(layout := column(top, spacing=0))
        splitter("panes", (middle, 670), (checks, 270), (self.views, 340), stretch=0, into=layout)

    def _add_views(self) -> None:
        self.views.addTab(self.form, "Form")
        self.views.addTab(self.twin, "JSON")

    def _show_draft(self) -> None:
        self.knowledge.show_draft(self.bar.draft)
        self.editor.blockSignals(True)
        self.editor.show_text(self.bar.draft, self.bar.draft.text)
        self.editor.blockSignals(False)
        self._say_origin()
        self._judge_afresh()

    def _receive(self, chain: Chain, message: Message) -> None:
        draft, at = draft_from(chain, message)
        if chain.profile.name not in self.bar.unsaved and not chain.profile.is_core:
            self.bar.catalog.add(chain.profile)
        self.bar.add(draft)
        self.editor.go_to(at)

    def _learn(self) -> None:
        self.knowledge.fill(self.bar.draft)
        self.bar.touch()
        self._judge_afresh()

    def _judge_afresh(self) -> None:
        draft, refusals = self.bar.draft, []
        self._profile, self._known = None, Knowledge()
        try:
            self._known = draft.knowledge()
        except InspectorError as error:
            refusals.append(f"{error} Until that is mended, none of this is used.")
        try:
            self._profile = self.bar.catalog.named(draft.profile) if draft.profile else None
        except InspectorError as error:
            refusals.append(str(error))
        self.knowledge.refuse("\n".join(refusals))
        self._exchange = Exchange(self.bar.catalog, self._profile, self._known)
        self._text = None
        self._follow()

    def _follow(self) -> None:
        text = self.editor.text()
        if changed := text != self._text:
            if text != self.bar.draft.text:
                self.bar.draft.text = text
                self.bar.touch()
            self._text, self.lines = text, self._exchange.check(text)
            self.editor.mark(self.lines)
            self._say_if_unsaved()
            self.pin_button.setVisible(bool(self.lines))
            sentence, state = standing(self.lines)
            if sentence != self.headline.text():
                self.headline.setText(sentence)
                self.standing.set(_STANDING_WORDS[state], *LINE_LOOKS[state])
                self._example.setVisible(not self.lines)
        if changed or self.editor.place()[0] != self._row:
            self._show_row()

    def _current(self) -> Checked | None:
        """The line under the cursor; from a blank row, the one above."""
        here, blank = self.editor.place()[0], not self.editor.row_text().strip()
        return next((c for c in reversed(self.lines) if c.row == here or (blank and c.row < here)), None)

    def _read_row(self, text: str) -> Line:
        above = [checked for checked in self.lines if checked.row < self._row]
        return self._exchange.read(text, above[-1].line.profile if above else None)

    def _show_row(self) -> None:
        self._row = self.editor.place()[0]
        checked = next((each for each in self.lines if each.row == self._row), None)
        is_comment = checked is None and bool(self.editor.row_text().strip())
        line = checked.line if checked else self._read_row("RW1 HO")
        if self.views.count():
            (self.form, self.twin)[self.views.currentIndex()].show_line(line)
        self.views.setEnabled(not is_comment)
        for each in self.builders.values():
            each.setEnabled(self._has_handover())
        self.profile_link.setVisible(bool(self._profile_name()))
        self._which.setText(f"Checks on line {self._row + 1}")
        self.verdicts.show_verdicts(checked.verdicts if checked else [])
        ranked = (
            sorted(checked.remarks, key=lambda r: ("error", "warning", "note").index(r.severity))
            if checked
            else []
        )
        offered = (
            [(each, fixes(checked, each, self.lines)) for each in ranked[:MOST_REMARKS]] if checked else []
        )
        self.remarks.show_remarks(offered, len(ranked) - len(offered))
        idle = "A comment: no check reads it." if is_comment else "Ctrl+Space offers what can come next."
        self.english.setText(in_english(line) if checked else idle)
        self._show_figures(checked)

    def _show_figures(self, checked: Checked | None) -> None:
        self.figures.setVisible(checked is not None)
        if checked:
            line = checked.line
            count = tokens.count_tokens(line.text) if self._counting else None
            cost = "counting tokens…" if self._warming else "token count not available"
            sealed = f"Digest {digest(line)}" if line.conforms() else "No digest until the line is valid"
            self.figures.setText(f"{sealed}  ·  {cost if count is None else f'{count} tokens (o200k_base)'}")
            if count is None:
                self.figures.setToolTip(tooltip(tokens.REMEDY))

    def _warmed(self, count: int | None) -> None:
        self._counting, self._warming = count is not None, False
        self._show_figures(next((each for each in self.lines if each.row == self._row), None))

    def _completions(self) -> Completions:
        others = [checked.line for checked in self.lines if checked.row != self._row]
        names = [name for name in self.bar.catalog.names() if name != "core"]
        line = self._read_row(self.editor.row_text())
        return complete(
            line, self.editor.place()[1], others, [self._profile.name] if self._profile else names
        )

    def _has_handover(self) -> bool:
        return handover_of(self._current()) is not None

    def _add_example(self) -> None:
        try:
            self.editor.add_row(example_line(self._profile or self.bar.catalog.named("pay")))
        except InspectorError as error:
            self.session.announce(str(error), "warn")
        self.editor.setFocus()

    def _mend(self, text: str) -> None:
        self.editor.replace_row(text)
        self.editor.setFocus()

    def _apply_first_fix(self) -> None:
        if fix := self.remarks.first_fix():
            self._mend(fix.text)

    def _next_fault(self) -> None:
        faulty = [checked for checked in self.lines if checked.state in ("fail", "warn")]
        if faulty:
            target = next((checked for checked in faulty if checked.row > self._row), faulty[0])
            self.editor.go_to(target.row, target.remarks[0].span[0] if target.remarks else None)
            self.editor.setFocus()

    def _retheme(self) -> None:
        self.editor.retheme()
        self.twin.colours.retheme()
        self.editor.mark(self.lines)
