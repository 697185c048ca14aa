"""The guard's steps, as a caller sees them."""

import inspect
import math
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, overload

from inspector.errors import InspectorError
from inspector.guard import drafting
from inspector.guard.advice import fault
from inspector.guard.decisions import SignedWord
from inspector.guard.memory import marks
from inspector.guard.memory.journal import ChainMarks, Journal
from inspector.guard.memory.rows import GuardRow
from inspector.guard.memory.sources import CurrentBooks, EarlierLogs
from inspector.guard.results import Delivered, Prepared, Receipt, Refused
from inspector.guard.safeguards import require_working
from inspector.guard.steps import acting, relaying, returning, wrapping
from inspector.guard.steps.acting import OpenCall
from inspector.guard.turn import Objection, Turn, audit_alone
from inspector.protocol.profiles.profile import Profile
from inspector.protocol.twin import EncodingError
from inspector.workspace.options import Options

AnyPath = str | os.PathLike[str]
ActTool = Callable[[dict[str, str]], object]
P = ParamSpec("P")
R = TypeVar("R")
_DAY = 86400


class Guard:
    """Checks each step of a chain before it takes effect, and logs it. One guard may serve many threads.

    `history` is logs that others wrote. `agent` confines the guard to that agent's steps. A statement can be
    committed for `lifetime` seconds.
    """

    def __init__(
        self,
        profile: AnyPath,
        *,
        log: AnyPath,
        records: AnyPath | Iterable[AnyPath] = (),
        masters: AnyPath | Iterable[AnyPath] = (),
        history: AnyPath | Iterable[AnyPath] = (),
        ledger: str | Path | None = None,
        outbox: AnyPath | None = None,
        agent: str | None = None,
        lifetime: float = 300,
        columns: Mapping[str, str | None] | None = None,
        day_first: bool | None = None,
    ) -> None:
        named = os.path.abspath(profile) if os.path.isfile(profile) else os.fspath(profile)  # noqa: PTH100, PTH113
        options = Options(named, _paths(records), _paths(masters), dict(columns or {}), day_first)
        self._books = CurrentBooks(options)
        setting = self._books.setting()
        self.profile: Profile = (setting.profile or setting.catalog.core).version_at(time.time())
        self.agent, self._lifetime = agent, lifetime
        if agent == "human" or (agent is not None and self.profile.decoders["from"](agent)[1]):
            known = ", ".join(name for name in self.profile.agents if name != "human")
            raise InspectorError(
                f"'{agent}' cannot be a guard's agent.{f' Choose from {known}.' * bool(known)}"
            )
        if not (math.isfinite(lifetime) and 0 < lifetime <= _DAY):
            raise InspectorError(
                f"A statement's lifetime is from a moment to {_DAY:,} seconds, not {lifetime}."
            )
        self._journal = Journal(Path(log), self.profile.name)
        if self._journal.path in (path.resolve() for path in (*options.files(), *_paths(outbox or ()))):
            raise InspectorError(f"{log}: a guard needs a log of its own, and this is a book or the outbox.")
        self._earlier = EarlierLogs(list(_paths(history)), options, self._journal.path)
        self._signed = SignedWord(ledger, Path(outbox).absolute() if outbox else None)
        with self._turn():
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the index of the earlier logs."""
        self._earlier.close()

    def hand_over(self, sender: str, receiver: str, /, *, item: str, ask: str, **slots: object) -> Delivered:
        """Start a chain from the record. `slots` tell several records apart, and give what the record lacks."""
        with self._turn(sender) as turn:
            return relaying.hand_over(
                turn, sender, receiver, self._spelled({"item": item, "ask": ask, **slots})
            )

    def read_back(self, id: str, received: str | None = None) -> Delivered:
        """Read a handover back, and confirm it. Give `received` if it came by a way that could change it."""
        with self._turn() as turn:
            return relaying.read_back(turn, relaying.find(turn, id, self.agent), received)

    def forward(self, id: str, /, to: str, **slots: object) -> Delivered:
        """Pass a handover on as it was received, with any `slots` that its receiver may add."""
        with self._turn() as turn:
            return relaying.forward(turn, relaying.find(turn, id, self.agent), to, self._spelled(slots))

    def send(
        self, text: str, *, sender: str | None = None, to: str | None = None, about: str | None = None
    ) -> Delivered:
        """Check a line that a model wrote. The rest is who really sent it, to whom, and on which handover."""
        with self._turn(sender) as turn:
            sender = sender or self.agent
            held = relaying.find(turn, about, sender) if about else None
            return relaying.send(turn, text, sender or (held and held.receiver) or None, to, held)

    def inbox(self, agent: str | None = None) -> list[Delivered]:
        """The handovers that wait for an agent, the oldest first, with those that a person has released."""
        if not (agent := agent or self.agent):
            raise InspectorError("Say whose inbox is wanted.")
        with self._turn(agent) as turn:
            return [held.delivered() for held in reversed(relaying.waiting_for(turn, agent))]

    def prepare(self, id: str, values: Mapping[str, object] | None = None) -> Prepared:
        """Freeze what the tool will do, by slot key. With no `values`, that is what the handover and books say."""
        with self._turn() as turn:
            return acting.prepare(turn, relaying.find(turn, id, self.agent), values, self._lifetime)

    @overload
    def commit(  # type: ignore[overload-overlap]
        self, token: str, tool: Callable[[dict[str, str]], Awaitable[object]]
    ) -> Coroutine[Any, Any, Receipt]: ...
    @overload
    def commit(self, token: str, tool: ActTool) -> Receipt: ...
    def commit(self, token: str, tool: ActTool) -> Receipt | Coroutine[Any, Any, Receipt]:
        """Call the tool once with the frozen values, and check what it returns. Await this if the tool is async."""
        if not callable(tool) or inspect.isgeneratorfunction(tool) or inspect.isasyncgenfunction(tool):
            raise InspectorError(
                "The tool must be a function that does its work when it is called or awaited."
            )
        if inspect.iscoroutinefunction(tool):
            return self._commit_later(token, tool)
        call = self._begin(token)
        with self._doubting(call):
            result = tool(dict(call.given))
        return self._await(call, result) if inspect.isawaitable(result) else self._finish(call, result)

    def tool(
        self,
        ask: str,
        *,
        agent: str | None = None,
        sender: str | None = None,
        arguments: Mapping[str, str | None] | None = None,
    ) -> Callable[[Callable[P, R]], Callable[P, R]]:
        """Guard a function whose parameters are the act's values.

        With a `sender`, a call that no handover waits for gets one from the record. `arguments` gives the slot of
        a parameter whose name the profile does not know, or None for one that is not checked.
        """
        if not (actor := agent or self.agent):
            raise InspectorError("Say which agent calls the tool, with agent=.")

        def prepare(call: wrapping.ToolArguments) -> Prepared:
            with self._turn(actor) as turn:
                return wrapping.prepare(turn, call, actor, sender, self._lifetime)

        return lambda function: wrapping.guarded(
            function, self.profile, ask, arguments or {}, prepare, self.commit
        )

    def work_of(self, token: str) -> dict[str, str]:
        """The item and the ask that a token stands for, if any, for a caller with a tool for each act."""
        with self._turn() as turn:
            names = turn.log.marked(f"token {token}", 1)
            work = drafting.spelled(turn.alone(names[0]).baseline) if names else {}
            return {key: work[key] for key in ("item", "ask") if key in work}

    def _spelled(self, slots: Mapping[str, object]) -> dict[str, str]:
        return {k: drafting.on_a_line(self.profile, k, v) for k, v in slots.items() if v is not None}

    @contextmanager
    def _turn(self, sender: str | None = None, is_step: bool = True) -> Iterator[Turn]:
        """Before a step, all that has happened since the last is taken in."""
        setting = self._books.last

        def marker(rows: Sequence[GuardRow]) -> ChainMarks:
            return marks.of_chain(rows, audit_alone(rows, setting, str(self._journal.path)))

        with self._journal.turn(marker) as log:
            if is_step:
                self._earlier.refresh()
                setting = self._books.setting()
            profile = (setting.profile or self.profile).version_at(log.now)
            turn = Turn(self._journal, log, profile, setting, self._earlier, self._signed)
            if is_step:
                require_working(profile)
                returning.notice_lost_calls(turn)
                self._signed.take(log, lambda cancel: relaying.answer_to(turn, cancel, "Y"))
            if self.agent and sender not in (None, self.agent):
                finding = fault("misaddressed", f"This guard takes only the steps of the {self.agent}.")
                turn.refuse(None, self.agent, Objection([finding], f"Try again as the {self.agent}"))
            try:
                yield turn
            except EncodingError as error:
                turn.refuse(
                    None, sender or self.agent or "agent", Objection([fault("syntax", str(error)[:300])])
                )

    def _begin(self, token: str) -> OpenCall:
        with self._turn() as turn:
            return acting.begin(turn, token, self.agent)

    async def _commit_later(self, token: str, tool: Callable[[dict[str, str]], Awaitable[object]]) -> Receipt:
        call = self._begin(token)
        with self._doubting(call):
            result = await tool(dict(call.given))
        return self._finish(call, result)

    async def _await(self, call: OpenCall, pending: Awaitable[object]) -> Receipt:
        with self._doubting(call):
            result = await pending
        return self._finish(call, result)

    @contextmanager
    def _doubting(self, call: OpenCall) -> Iterator[None]:
        """No error shows that nothing ran."""
        try:
            yield
        except BaseException as error:
            why = f"it raised {type(error).__name__}" + (f", {error}" if str(error) else "")
            with self._ending(call) as turn:
                returning.ask_a_person(turn, call.intent, why)
            if isinstance(error, Exception):
                raise returning.in_doubt(why) from error
            raise

    def _finish(self, call: OpenCall, result: object) -> Receipt:
        with self._ending(call) as turn:
            return returning.finish(turn, call, result)

    @contextmanager
    def _ending(self, call: OpenCall) -> Iterator[Turn]:
        """The tool has been called, so no failure from here on may look like a step that can be tried again."""
        try:
            with self._turn(is_step=False) as turn:
                turn.profile = call.held.chain.profile
                yield turn
        except Refused:
            raise
        except Exception as error:
            raise returning.in_doubt(f"its result could not be logged ({error})") from error
        finally:
            self._journal.let_go(call.intent.token or "", call.lock)


def _paths(given: AnyPath | Iterable[AnyPath]) -> tuple[Path, ...]:
    return tuple(
        Path(path).absolute() for path in ([given] if isinstance(given, str | os.PathLike) else given)
    )
