"""From one run's events to entries: who said what to whom, and what each tool was asked and answered."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from inspector.limits import LINE_LENGTH
from inspector.logs.calls import Handoff, labelled, structure
from inspector.logs.entry import Entry, Logged
from inspector.logs.facts import Fields
from inspector.logs.readers.traces.events import At, Called, Event, Heard, Prompted, Returned, Said, Sent
from inspector.logs.readers.traces.lines import LineFinder, SaidBefore, written_lines
from inspector.logs.readers.traces.ordering import STRETCH
from inspector.logs.readers.traces.recall import KnownCalls
from inspector.logs.readers.traces.spans import NO_PARENT
from inspector.logs.readers.traces.transfers import Payload, Transfer, payload_of, transfer_in

_NAMES = re.compile(r" (from|to)=(\S+)")
_PROMPT = 500  # characters that are kept of it
_NEAR = 200  # events within which a call's request, its run and its result stand


def entries_of(events: Iterable[Event], history: SaidBefore, calls: KnownCalls) -> Iterator[Entry]:
    story, events = _Story(history), calls.news(_with_results(events))
    while stretch := list(islice(events, STRETCH)):
        yield from story.tell(stretch)
    yield from story.end()


def _with_results(events: Iterable[Event]) -> Iterator[Event]:
    """One event for each call, whether the trace shows its request, its run, its result or all three."""
    told: dict[int, Event] = {}
    waiting: dict[int, Called] = {}
    for position, event in enumerate(events):
        if position - STRETCH in told:
            waiting.pop(position - STRETCH, None)
            yield told.pop(position - STRETCH)
        told[position] = event
        if isinstance(event, Called):
            asked = (at for at, other in waiting.items() if event.ran and _is_request(other, event))
            if (at := next(asked, None)) is not None:
                del told[at]
                event = told[position] = _as_requested(event, waiting.pop(at))
            if not event.call.answered:
                waiting[position] = event
            if len(waiting) > _NEAR:
                del waiting[next(iter(waiting))]
        elif isinstance(event, Returned):
            order = reversed(waiting) if event.id else waiting
            if (at := next((at for at in order if _is_answer(waiting[at], event)), None)) is None:
                del told[position]
                continue
            called = waiting.pop(at)
            call = called.call.answer(event.result, event.error)
            told[at], told[position] = called._replace(call=call), event._replace(id=call.id, name=call.name)
    yield from told.values()


def _is_request(asked: Called, run: Called) -> bool:
    if asked.ran:
        return False
    if asked.call.id and run.call.id:
        return asked.call.id == run.call.id
    if run.to and not run.returns:  # a hand-off's record does not name its tool
        return (transfer := transfer_in(asked.call)) is not None and transfer.shared
    return asked.call.name == run.call.name


def _as_requested(run: Called, request: Called) -> Called:
    is_known = run.call.arguments is not None and (run.returns or not run.to)
    arguments = run.call.arguments if is_known else request.call.arguments
    call = run.call._replace(arguments=arguments, id=run.call.id or request.call.id)
    hidden = request.hidden if run.call.arguments is None and arguments is not None else run.hidden
    return run._replace(call=call, agent=run.agent or request.agent, hidden=hidden)


def _is_answer(called: Called, result: Returned) -> bool:
    call = called.call
    if result.at.scope not in (None, called.at.scope):
        return False
    return call.id == result.id if call.id and result.id else result.name in (None, call.name)


def _folded(name: str | None) -> str:
    return re.sub(r"[\W_]+", "", name or "").casefold()


class _Story:
    def __init__(self, history: SaidBefore) -> None:
        self._history = history
        self._number = history.new_transcript()
        self._entries: list[Entry] = []
        self._holders: list[str | None] = [None]  # who has had the work, down to the agent that has it now
        self._words: list[Said] = []  # that agent's, not yet sent to anyone
        self._spoke_last = False  # no call has followed those words
        self._asked: dict[tuple[str | None, str], tuple[str | None, str]] = {}  # by call, who asked whom
        self._silent: set[tuple[str | None, str | None]] = (
            set()
        )  # hand-offs with no words, since the last call
        self._agents: dict[str, str] = {}  # as they name themselves
        self._on_lines: dict[str, str] = {}  # as lines name them
        self._signs_as: dict[str | None, str] = {}
        self._written: set[str] = set()
        self._doubt: str | None = None  # of every call from here on
        self._prompts: dict[int, str] = {}  # the latest at each depth of delegation

    def tell(self, events: Sequence[Event]) -> list[Entry]:
        self._entries, self._written = [], set()
        for event in events:
            self._survey(event)
        for event in events:
            if isinstance(event, Said | Called) and event.hidden == NO_PARENT:
                self._doubt = NO_PARENT
            match event:
                case Heard(text=text) if text not in self._written:
                    self._line(event._replace(transcript=event.transcript or self._number), None)
                case Said():
                    self._said(event)
                case Prompted(text=text):
                    self._prompts[len(self._asked) if event.is_input else 0] = text[-_PROMPT:]
                    if not event.is_input:
                        self._finish_turn()
                case Called():
                    self._called(event)
                case Returned():
                    self._returned(event)
                case Sent(at, text, data, back) if not self._lines(at, None, Payload([text], data)):
                    self._send(at, None, None, Payload([text], data), Handoff(back))
        return self._entries

    def end(self) -> list[Entry]:
        self._entries = []
        self._finish_turn()
        return self._entries

    def _survey(self, event: Event) -> None:
        if isinstance(event, Said | Called) and event.agent:
            self._agents[_folded(event.agent)] = event.agent
        lines = [event.text] if isinstance(event, Heard) else []
        if isinstance(event, Said | Sent):
            self._written.update(lines := written_lines(event.text))
        elif isinstance(event, Called) and (event.to or transfer_in(event.call)):
            self._written.update(lines := _lines_in(payload_of(event.call), event.at))
        for line in lines:
            self._on_lines.update(
                (_folded(name), name) for _, name in _NAMES.findall(line.partition(" // ")[0])
            )

    def _name(self, agent: str | None) -> str | None:
        """Where agents write lines, a name that no line knows is the library's own, and proves nothing."""
        if not self._on_lines:
            return agent
        return self._on_lines.get(_folded(agent)) or self._signs_as.get(agent)

    def _line(self, seen: Heard, agent: str | None) -> None:
        if self._history.is_new(seen):
            sender = self._on_lines.get(_folded(agent))
            self._add(seen.at, seen.text, sender, None, None, Logged(at_source=seen.written))
        if agent and (signed := dict(_NAMES.findall(seen.text)[::-1]).get("from")):
            self._signs_as[agent] = signed

    def _lines(self, at: At, agent: str | None, payload: Payload) -> bool:
        lines = _lines_in(payload, at)
        for line in lines:
            self._line(Heard(at, line, self._number, written=True), agent)
        return bool(lines)

    def _add(
        self, at: At, text: str, sender: str | None, receiver: str | None, role: str | None, logged: Logged
    ) -> None:
        logged = logged._replace(trace=at.trace)
        self._entries.append(
            Entry(text, at.line, at.time, at.when, sender, receiver, role, logged=logged, scope=at.scope)
        )

    def _speaker(self, agent: str | None) -> str | None:
        """Where a graph or a manager chooses who speaks next, the last one's words are the hand-off."""
        current = self._holders[-1]
        if agent and current is None:
            self._holders[-1] = agent
        elif agent and agent != current:
            if self._words:
                self._pass(self._words[-1].at, agent, Payload([], {}), Handoff(shared=True))
            else:
                self._move_to(agent)
        return self._holders[-1]

    def _move_to(self, agent: str | None) -> None:
        if agent in self._holders:
            del self._holders[self._holders.index(agent) + 1 :]
        else:
            self._holders.append(agent)
        self._words = []

    def _said(self, said: Said) -> None:
        agent = self._speaker(said.agent)
        if not self._spoke_last:
            self._words = []
        self._spoke_last = True
        if self._lines(said.at, agent, Payload([said.text], {})):
            self._words = []
        else:
            self._words.append(said)

    def _finish_turn(self) -> None:
        """An agent's last words answer whoever gave it the work."""
        if self._words and self._spoke_last and len(self._holders) > 1:
            holders = list(self._holders)
            self._pass(self._words[-1].at, holders[-2], Payload([], {}), Handoff())
            self._holders = holders
        self._words = []

    def _called(self, called: Called) -> None:
        call, transfer = called.call, transfer_in(called.call)
        if called.to:
            transfer = Transfer(called.to, None, called.returns, shared=not called.returns)
        if called.recalled:  # it is in the past, so the work stays where it is
            agent = self._agents.get(_folded(called.agent), called.agent) or self._holders[-1]
        else:
            agent = self._speaker(called.agent or (transfer and transfer.sender) or None)
        if transfer is None or (call.error and not called.to and not transfer.returns):
            logged = Logged(
                call=call,
                hidden=called.hidden or self._doubt,
                prompts=tuple(self._prompts.values()),
                at_source=called.ran,
            )
            self._add(called.at, call.text(), self._name(agent), call.name, "call", logged)
            self._spoke_last = False
            self._silent.clear()
            return
        known = self._agents.get(_folded(transfer.receiver))
        receiver, payload = known or transfer.receiver, payload_of(call)
        is_sure = called.to or known or transfer.sender or (transfer.shared and not payload.fields)
        if not transfer.shared:
            self._words = []  # the receiver never sees them
        if transfer.returns:
            self._asked[call.id, call.name] = agent, receiver
        if self._lines(called.at, agent, payload):
            self._move_to(receiver)
        else:
            handoff = Handoff(shared=transfer.shared, guessed_from=None if is_sure else call)
            self._pass(called.at, receiver, payload, handoff, called.hidden)
        if transfer.returns and not known:
            self._move_to(agent)  # what the receiver did is not in this trace

    def _returned(self, result: Returned) -> None:
        if (asked := self._asked.pop((result.id, result.name or ""), None)) is None:
            return
        caller, agent = asked
        self._prompts.pop(len(self._asked) + 1, None)
        if self._holders[-1] == agent and self._words and self._spoke_last:
            self._pass(self._words[-1].at, caller, Payload([], {}), Handoff())
        elif not result.error and result.result:
            answer = structure(result.result)
            payload = Payload([], answer) if isinstance(answer, dict) else Payload([str(answer)], {})
            if not _lines_in(payload, result.at):  # those are heard
                self._send(result.at, agent, caller, payload, Handoff(back=True))
        self._move_to(caller)

    def _pass(
        self, at: At, receiver: str | None, payload: Payload, handoff: Handoff, hidden: str | None = None
    ) -> None:
        words = [*(said.text for said in self._words if said.text), *payload.words]
        hidden = next((said.hidden for said in self._words if said.hidden), hidden)
        handoff = handoff._replace(back=receiver in self._holders)
        self._send(at, self._holders[-1], receiver, Payload(words, payload.fields), handoff, hidden)
        self._move_to(receiver)

    def _send(
        self,
        at: At,
        sender: str | None,
        receiver: str | None,
        payload: Payload,
        handoff: Handoff,
        hidden: str | None = None,
    ) -> None:
        words = "\n\n".join(filter(None, payload.words)).strip()
        text = "\n".join([words, *labelled(payload.fields)]).strip()[:LINE_LENGTH]
        if self._on_lines and not (hidden or (text and self._name(sender))):
            return
        fields: Fields | None = payload.fields if payload.fields and not words else None
        role = None if words else "status" if handoff.back else "handover"
        if not text:
            if (handoff.back and not hidden) or (sender, receiver) in self._silent:
                return
            self._silent.add((sender, receiver))
            text = f"({'words not recorded' if hidden else 'no words'})"
            handoff = handoff._replace(wordless=True)
            role = "status" if self._on_lines else role
        logged = Logged(handoff=handoff._replace(fields=fields), hidden=hidden, at_source=True)
        self._add(at, text, self._name(sender), self._name(receiver) or receiver, role, logged)


def _lines_in(payload: Payload, at: At) -> list[str]:
    typed = [heard.text for heard in LineFinder().find(payload.fields, at)]
    return [*(line for text in payload.words for line in written_lines(text)), *typed]
