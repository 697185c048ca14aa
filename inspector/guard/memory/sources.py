"""The profile, the books and the earlier logs, read again whenever their files change."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from inspector.audit.history.events import ItemAct, Notice
from inspector.audit.rebuild.reading import tool_values
from inspector.audit.setting import Setting
from inspector.errors import InspectorError
from inspector.guard.memory.marks import of_event
from inspector.logs.containers.sources import Source, stamp
from inspector.logs.entry import Entry
from inspector.protocol.finding import Finding
from inspector.protocol.profiles.catalog import Catalog
from inspector.values.sameness import item_key
from inspector.values.slots import spell
from inspector.workspace.listing import Condition
from inspector.workspace.options import Options
from inspector.workspace.preparing import prepare
from inspector.workspace.workspace import Workspace

# A time-out, a call with no clear result, or a report whose handover is in no log.
_MAY_HAVE_RUN = Condition(
    """c.key IN (SELECT chain FROM acts WHERE state = 'timed-out' UNION SELECT chain FROM findings
       WHERE code IN ('call-result', 'unclassified-call') OR (code = 'dangling' AND severity = 'error'))"""
)


class CurrentBooks:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._files = [*options.files(), *filter(None, [Catalog().open(options.profile or "core").path])]
        self._stamps = self._look()
        self.last = prepare(options)[0]

    def setting(self) -> Setting:
        """Raises InspectorError for as long as a book cannot be read."""
        if (stamps := self._look()) != self._stamps:
            self.last, self._stamps = prepare(self._options)[0], stamps
        return self.last

    def _look(self) -> list[object]:
        return [stamp(Source(str(path), path)) for path in self._files]


class EarlierLogs:
    """Logs that others wrote, as the audit rebuilds them."""

    def __init__(self, paths: list[Path], options: Options, own: Path) -> None:
        for path in paths:
            if own.is_relative_to(path.resolve()):
                raise InspectorError(f"{path}: the history must not hold the guard's own log, {own.name}.")
        self._paths, self._options = paths, replace(options, jobs=1, one_run=True)
        self._workspace: Workspace | None = None
        self._marked: dict[str, list[int]] = {}
        self._doubtful: dict[str, str] = {}  # an item, and the file that puts it in doubt

    def refresh(self) -> None:
        if not self._paths or (self._workspace and not self._workspace.is_stale()):
            return
        self.close()
        workspace = Workspace(self._paths, self._options)
        try:
            workspace.load()
            self._take(workspace)
        except BaseException:
            workspace.close()
            raise
        self._workspace = workspace

    def _take(self, workspace: Workspace) -> None:
        explained = {finding.message for finding in workspace.findings}
        if lost := next((u for u in workspace.unread if u.whole and u.reason not in explained), None):
            raise InspectorError(f"{lost} It is history, so nothing can run without it.")
        self._marked = defaultdict(list)
        for table, fields, make in (("acts", ItemAct._fields, ItemAct), ("notices", Notice._fields, Notice)):
            columns = ", ".join(f'e."{name}"' for name in fields)
            query = f"SELECT c.key, {columns} FROM chosen c JOIN {table} e ON e.chain = c.key"
            for key, *event in workspace.summaries.rows(query):
                for mark in of_event(make(*event)):
                    self._marked[mark].append(key)
        self._doubtful = {
            item_key(spell(values["item"])): chain.source
            for chain in workspace.chains(workspace.summaries.where(_MAY_HAVE_RUN))
            for values in (chain.baseline, *(message.values for message in chain.messages))
            if "item" in values
        }
        profile = workspace.setting.profile or workspace.setting.catalog.core
        for act in workspace.unclaimed:
            self._doubtful[item_key(spell(tool_values(act.executed, profile).get("item", "")))] = act.source

    def doubts(self, item: str) -> list[Finding]:
        """History holds against an act only what is known to have run."""
        source = self._doubtful.get(item) if item else None
        note = f"This item may already have been done, by what {source} shows."
        return [Finding("double-act", "warning", "control", note)] if source else []

    def entries(self, marks: Iterable[str], before: float) -> list[Entry]:
        """Of the chains with any of the marks. It has all happened, whatever its clocks say, so none is later than `before`."""
        keys = {key for mark in marks for key in self._marked.get(mark, ())}
        if not (keys and self._workspace):
            return []
        chains = self._workspace.chains(self._workspace.summaries.where(Condition.among("c.key", keys)))
        return [
            m.entry._replace(
                chain=f"earlier {chain.id}", scope=None, time=min(m.entry.time or before, before)
            )
            for chain in chains
            for m in chain.messages
        ]

    def close(self) -> None:
        if self._workspace:
            self._workspace.close()
            self._workspace = None
