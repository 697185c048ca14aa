"""What the screens share: the open logs, the filter, and requests to go somewhere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.errors import InspectorError
from inspector.folders import bundled, is_engagement
from inspector.workspace.listing import Condition, Listing
from inspector.workspace.options import Options
from ui.shell.jobs import Job, Jobs
from ui.shell.settings import Settings
from ui.sources.books import remember_books, with_books

if TYPE_CHECKING:
    from inspector.audit.model import Chain, Message
    from inspector.signoff.ledger.history import History
    from inspector.signoff.period.reviews import Reviews
    from inspector.workspace.engagement import Engagement
    from inspector.workspace.summary import Summary
    from inspector.workspace.workspace import Progress, Update, Workspace

_SAMPLES = bundled("resources") / "samples"
_RECENT = 10
_FOLLOW_MS = 100
_BEHIND_MS = 1000
_SHOW_MS = 750  # how often chains reach the screens while loading


class Session(QObject):
    opened = Signal()  # `workspace` is another one, still loading, or None; see `reloaded`
    progressed = Signal(object)  # the Progress of a load
    summaries_changed = Signal()  # `summaries` and `matching` are new: while loading, after it, and following
    loaded = Signal()  # the load has ended, whole or not; see `failure` and `workspace.complete`
    filter_changed = Signal()  # `filter` and `matching` are new
    following_changed = Signal()  # `following` or `behind` is new
    theme_changed = Signal()
    ledger_changed = Signal()  # emitted by whoever writes to the ledger, or changes `ledger`
    engagement_changed = Signal()  # its details, sample or hashes are new
    hold_count_changed = Signal(int)  # emitted by Holds; until then the badge counts the waiting chains
    announced = Signal(str, str)  # text, tone
    status_changed = Signal(str, str, str)  # key, text, tone
    # A request for a screen builds it, so the screen is listening by the time that the next signal comes.
    screen_requested = Signal(str)  # chains, holds, reconcile, overview, compose or profiles
    chain_requested = Signal(object, object)  # a Summary or a Chain; a message's position or None
    compose_requested = Signal(object, object)  # a Chain and one of its Messages
    command_requested = Signal(str)  # the id of one of the window's actions
    hold_requested = Signal(object)  # a Summary
    row_requested = Signal(object)  # the Summary of a chain that a row of the reconciliation holds
    profile_requested = Signal(str)  # its name

    def __init__(
        self, options: Options | None = None, ledger: str | None = None, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self.options = options or Options()
        self.ledger = ledger  # a path or a URL; None is the user's own
        self.settings = Settings()
        self.jobs = Jobs(self)
        self.workspace: Workspace | None = None
        self.name = ""  # of what is open
        self.engagement: Engagement | None = None
        self.place: dict[str, str] = {}  # where each screen is, for the engagement to keep
        self.seen: set[str] = set()  # the evidence of the exceptions that a screen has shown
        self.reviews: Reviews | None = None  # None while the ledger holds none, or is not verified
        self._own_ledger = ledger  # that an engagement's takes the place of
        self.summaries = Listing()
        self.matching = self.summaries  # those that the filter lets through
        self.filter = ""
        self.loading = False
        self.reloaded = False  # `workspace` holds the same logs as the one before it
        self.failure = ""  # why the load stopped, if it could not go on
        self.following = False
        self.behind = False  # a change to the followed logs is taking long to read
        self._make: Callable[[Options], Workspace] | None = None
        self._paths: list[Path] = []  # of what is open, if it is among the recent logs
        self._books_wait = bool(self.options.files())  # chosen for the next logs
        self._condition = Condition()
        self._job: Job | None = None
        self._stopping = False
        self._follow_timer = QTimer(self, interval=_FOLLOW_MS)
        self._follow_timer.timeout.connect(self._refresh)
        self._behind_timer = QTimer(self, singleShot=True, interval=_BEHIND_MS)
        self._behind_timer.timeout.connect(partial(self._set_behind, True))
        self._show_timer = QTimer(self, singleShot=True)
        self._show_timer.timeout.connect(self._take_summaries)

    def open(self, paths: Sequence[Path]) -> None:
        paths = [path.absolute() for path in paths]
        names = [str(path) for path in paths]
        self.settings.set("recent", [names, *(r for r in self._recent() if r != names)][:_RECENT])
        if named := next(filter(is_engagement, paths), None):
            self._open_engagement(named)
            return
        self._leave()
        self._open_paths(paths, paths[0].name + (f" and {len(paths) - 1} more" if paths[1:] else ""))
        self._paths = paths
        if self.options.records or self.options.masters:
            remember_books(self.settings, paths, self.options)

    def reopen(self, paths: Sequence[Path]) -> None:
        """Open recent logs with the books that they last had: without those, signed decisions would reopen."""
        self._leave()
        if not self._books_wait:
            self.options = with_books(self.settings, paths, self.options)
        books = self.options.records + self.options.masters
        gone = [book for book in books if not book.exists()]
        self._drop_books(lambda book: book in gone)
        self.open(paths)
        if gone:
            names = ", ".join(map(str, gone))
            self.announce(f"These logs were last judged against {names}, which cannot be found.", "warn")

    def open_text(self, text: str, name: str = "Pasted text") -> None:
        from inspector.workspace.workspace import Workspace

        self._leave()
        self._start(lambda options: Workspace.from_text(text, options, name), name)

    def open_samples(self) -> None:
        self._open_engagement(_SAMPLES / "november.engagement.json")

    def _open_engagement(self, path: Path) -> None:
        """What was chosen while no engagement or logs were open, as on the command line, still counts."""
        from inspector.workspace.engagement import read_engagement

        self.keep_engagement()
        try:
            engagement = read_engagement(path)
            options = engagement.options()
        except InspectorError as error:
            self.announce(str(error), "bad")
            return
        self._leave()
        self.options = options if self.workspace else options.adding(self.options)
        self.engagement, self.place = engagement, dict(engagement.place)
        self._use_ledger(self._own_ledger or engagement.ledger_location())
        self._open_paths(engagement.log_paths(), engagement.name)
        try:
            self.set_filter(engagement.filter)
        except InspectorError as error:
            self.announce(f"The engagement's filter is not used. {error}", "warn")
        if screen := engagement.place.get("screen"):
            self.screen_requested.emit(screen)

    @property
    def keeps_engagement(self) -> bool:
        """The samples' is never written to."""
        return self.engagement is not None and not self.engagement.path.is_relative_to(_SAMPLES)

    def engage(self, engagement: Engagement) -> None:
        """Go on with the open logs under this engagement, and save it. Raises InspectorError if it cannot be saved."""
        self.engagement, earlier = engagement, self.engagement
        try:
            self._save_engagement()
        except InspectorError:
            self.engagement = earlier
            raise
        self.name, period = engagement.name, engagement.options().period
        if self.workspace:
            self.workspace.engage(engagement)
        if period != self.options.period:
            self.reload(period=period)
        self.engagement_changed.emit()

    def keep_engagement(self) -> None:
        try:
            self._save_engagement()
        except InspectorError as error:
            self.announce(f"The engagement is not saved. {error}", "bad")

    def _save_engagement(self) -> None:
        if not (self.engagement and self.workspace and self.keeps_engagement):
            return
        from inspector.signoff.ledger.ledger import Ledger

        faulty = (evidence for (evidence,) in self.summaries.rows("SELECT evidence FROM chosen WHERE faults"))
        named = self.engagement = self.engagement.naming(
            self.workspace.paths, self.options, self.ledger and Ledger(self.ledger).name
        )
        named.having_seen([*faulty, *self.seen]).changed(filter=self.filter, place=dict(self.place)).save()

    def _use_ledger(self, location: str | None) -> None:
        if location != self.ledger:
            self.ledger = location
            self.take_reviews(None)
            self.ledger_changed.emit()

    def take_reviews(self, history: History | None) -> None:
        """`ledger_changed` should follow."""
        self.reviews = None
        if history and history.remarks:
            from inspector.signoff.period.reviews import Reviews

            self.reviews = Reviews(history)
        if self.workspace:
            self.workspace.marks.reviewed = self.reviews.by_evidence if self.reviews else ()
        if "reviewed" in self.filter.lower():
            self.matching = self.summaries.where(self._condition)
            self.filter_changed.emit()

    def reload(self, **changes: Any) -> None:
        """Audit the open logs again, as after a profile has changed, with any `Options` fields replaced."""
        self.options = replace(self.options, **changes)
        if changes.keys() & {"records", "masters", "statements"}:
            self._books_wait = bool(self.options.files())
            if self._paths:
                remember_books(self.settings, self._paths, self.options)
        if self._make:
            self._start(self._make, self.name)

    def stop_loading(self) -> None:
        """Keep the chains read so far."""
        self._stopping = True

    @property
    def is_working(self) -> bool:
        return self.loading or bool(self.jobs.doing)

    def cancel_work(self) -> None:
        """Whatever the status bar shows."""
        if self.jobs.doing:
            self.announce(f"{self.jobs.cancel_latest()} was cancelled.")
        else:
            self.stop_loading()

    def close_logs(self) -> None:
        self._leave()
        self._retire()
        self._make, self.name, self.reloaded = None, "", False
        self.opened.emit()
        self.summaries_changed.emit()

    def shut_down(self) -> None:
        for timer in (self._follow_timer, self._behind_timer, self._show_timer):
            timer.stop()
        self.jobs.shut_down()
        if self.workspace:
            self.workspace.close()
        self.workspace, self.loading = None, False

    def recent(self) -> list[list[Path]]:
        return [[Path(str(name)) for name in names] for names in self._recent()]

    def set_filter(self, text: str) -> None:
        """Raises FilterError, and leaves the filter as it was, if the text is not a filter."""
        from inspector.workspace.filters.query import compile_filter

        # Only with every chain at hand can an unknown tag be told from one that is yet to come.
        self._condition = compile_filter(text, None if self.loading else self.summaries)
        self.filter, self.matching = text, self.summaries.where(self._condition)
        self.filter_changed.emit()

    def follow(self, on: bool) -> None:
        self.following = on
        if on:
            self._follow_timer.start()
        else:
            self._follow_timer.stop()
        self.following_changed.emit()

    def show_chain(self, chain: Summary | Chain, at: int | None = None) -> None:
        """Open a chain in the timeline: one of the logs' by its summary, or a free-standing one."""
        self.screen_requested.emit("chains")
        self.chain_requested.emit(chain, at)

    def show_matching(self, filter_text: str) -> None:
        self.set_filter(filter_text)
        self.screen_requested.emit("chains")

    def show_hold(self, summary: Summary) -> None:
        self.screen_requested.emit("holds")
        self.hold_requested.emit(summary)

    def show_row(self, summary: Summary) -> None:
        self.screen_requested.emit("reconcile")
        self.row_requested.emit(summary)

    def show_profile(self, name: str) -> None:
        self.screen_requested.emit("profiles")
        self.profile_requested.emit(name)

    def open_in_compose(self, chain: Chain, message: Message) -> None:
        self.screen_requested.emit("compose")
        self.compose_requested.emit(chain, message)

    def announce(self, text: str, tone: str = "info") -> None:
        """A banner across the window. Warnings and errors stay until dismissed."""
        self.announced.emit(text, tone)

    def set_status(self, key: str, text: str, tone: str = "plain") -> None:
        """A standing note at the right of the status bar. Empty text removes it."""
        self.status_changed.emit(key, text, tone)

    def _recent(self) -> list[list[Any]]:
        stored: list[Any] = self.settings.get("recent", [])
        return [names for names in stored if names and isinstance(names, list)]

    def _leave(self) -> None:
        """An engagement's books, the samples' above all, must never judge other logs."""
        if self.engagement:
            self.keep_engagement()
            self.options = self.options.without(self.engagement.options())
            self._use_ledger(self._own_ledger if self.engagement.ledger else self.ledger)
        self.engagement, self.seen = None, set()
        self.place = {"screen": self.place.get("screen", "chains")}
        self._paths = []
        if self.filter:
            self.set_filter("")

    def _drop_books(self, unwanted: Callable[[Path], bool]) -> None:
        records, masters = (
            tuple(filterfalse(unwanted, books)) for books in (self.options.records, self.options.masters)
        )
        self.options = replace(self.options, records=records, masters=masters)

    def _open_paths(self, paths: list[Path], name: str) -> None:
        from inspector.workspace.workspace import Workspace

        self._start(lambda options: Workspace(paths, options), name)

    def _retire(self) -> None:
        if self._job:
            self._job.cancel()
        if workspace := self.workspace:
            self.jobs.start(partial(_close_after, self._job, workspace))
        self._show_timer.stop()
        self.workspace, self._job, self.loading, self.failure = None, None, False, ""
        self.summaries = self.matching = Listing()
        self._set_behind(False)

    def _start(self, make: Callable[[Options], Workspace], name: str) -> None:
        workspace = make(self.options)
        workspace.marks.reviewed = self.reviews.by_evidence if self.reviews else ()
        if self.engagement:
            workspace.engage(self.engagement)
        self._retire()
        self.reloaded = make is self._make
        self.workspace, self._make, self.name = workspace, make, name
        self.loading, self._stopping, self._books_wait = True, False, False
        self._job = self.jobs.start(
            lambda job: workspace.load(job.report, lambda: job.cancelled() or self._stopping),
            lambda _: self._finish(""),
            self._finish,
            self._progress,
        )
        self.opened.emit()
        self.summaries_changed.emit()

    def _progress(self, progress: Progress) -> None:
        self.progressed.emit(progress)
        if progress.chains and not self.summaries:
            self._take_summaries()
        elif not self._show_timer.isActive():
            self._show_timer.start(_SHOW_MS + len(self.summaries) // 40)  # a longer list costs more to show

    def _finish(self, failure: str) -> None:
        self._show_timer.stop()
        self._job, self.loading, self.failure = None, False, failure
        self._take_summaries()
        self.loaded.emit()

    def _take_summaries(self) -> None:
        self.summaries = self.workspace.summaries if self.workspace else Listing()
        self.matching = self.summaries.where(self._condition)
        self.summaries_changed.emit()

    def _refresh(self) -> None:
        if (workspace := self.workspace) and workspace.complete and not self._job:
            self._job = self.jobs.start(
                lambda job: workspace.refresh(job.cancelled), self._refreshed, self._lost
            )
            self._behind_timer.start()

    def _set_behind(self, behind: bool) -> None:
        self._behind_timer.stop()
        if behind != self.behind:
            self.behind = behind
            self.following_changed.emit()

    def _refreshed(self, update: Update) -> None:
        self._job = None
        self._set_behind(False)
        if update.changed:
            self._take_summaries()
        if update.notices:
            self.announce(" ".join(update.notices), "warn")

    def _lost(self, reason: str) -> None:
        self._job = None
        self._set_behind(False)
        self.follow(False)
        self.announce(f"Following has stopped. {reason}", "bad")


def _close_after(reader: Job | None, workspace: Workspace, _: Job) -> None:
    """A cancelled reader may take a moment to notice, and must not find its files gone."""
    if reader:
        reader.ended.wait()
    workspace.close()
