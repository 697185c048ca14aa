"""What some logs show of their agents and tools, with no profile to read them by."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from inspector.audit.rebuild.calls import result_fields
from inspector.books.fields import flattened
from inspector.logs.calls import ToolCall
from inspector.logs.entry import Entry, Unread

_KEPT = 500  # values of one argument


@dataclass(slots=True)
class SeenArgument:
    count: int = 0
    values: list[object] = field(default_factory=list)
    contradicted: int = 0  # calls whose result has another value under the same name

    @property
    def distinct(self) -> int:
        return len(set(map(str, self.values)))


@dataclass(slots=True)
class SeenTool:
    name: str
    calls: int = 0  # those that `arguments` describes
    has_run: bool = False
    may_be_agent: bool = False
    callers: set[str] = field(default_factory=set)
    arguments: dict[str, SeenArgument] = field(default_factory=dict)  # a nested one as outer.inner

    def add(self, call: ToolCall) -> None:
        """A call that failed may have been malformed, so it counts only until one has run."""
        if call.arguments is None or (call.error and self.has_run):
            return
        if not (call.error or self.has_run):
            self.calls, self.arguments, self.has_run = 0, {}, True
        self.calls += 1
        for name, value in flattened(call.arguments).items():
            seen = self.arguments.setdefault(name, SeenArgument())
            if value is not None:
                seen.count += 1
                seen.contradicted += result_fields(call).get(name, value) != value
                seen.values += [value] if seen.count <= _KEPT else []


@dataclass(slots=True)
class ToolSurvey:
    tools: dict[str, SeenTool] = field(default_factory=dict)
    agents: list[str] = field(default_factory=list)  # in the order in which they first appear
    unread: list[Unread] = field(default_factory=list)


def survey_tools(readings: Iterable[Entry | Unread], cancelled: Callable[[], object] = bool) -> ToolSurvey:
    survey = ToolSurvey()
    for reading in readings:
        if cancelled():
            break
        if isinstance(reading, Unread):
            survey.unread.append(reading)
            continue
        handoff = reading.logged.handoff
        if call := reading.logged.call or (handoff and handoff.guessed_from):
            tool = survey.tools.setdefault(call.name, SeenTool(call.name))
            tool.may_be_agent |= handoff is not None
            tool.add(call)
            tool.callers.add(reading.sender or "")
        sender = None if handoff and handoff.back else reading.sender
        for agent in (sender, reading.receiver if handoff and not call else None):
            if agent and agent not in survey.agents:
                survey.agents.append(agent)
    return survey
