"""One slot against a text's statements: confirmed, contradicted, absent or unreadable."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from inspector.prose.checking.expectation import Expectation, Rival, SlotReading, State
from inspector.prose.checking.meanings import is_akin, is_bank_code
from inspector.prose.literals import Shape
from inspector.prose.statements import Reading, Role, Span, Statement, Weight
from inspector.values.days import is_relative
from inspector.values.formats import SlotFormat
from inspector.values.slots import Value, as_decimal, spell

_ROUNDING = Decimal("0.05")
_DESTINATIONS = ("account", "iban", "email")


class Candidate(NamedTuple):
    """A statement that could be this slot's."""

    said: Statement
    values: tuple[Value, ...]
    agrees: bool
    elsewhere: bool  # it stands with another item
    batched: bool  # which is asked for too


def places(said: Statement) -> Sequence[Span]:
    return said.pieces or (said.span,)


class SlotJudge:
    def __init__(
        self,
        key: str,
        form: SlotFormat,
        reading: Reading,
        expectation: Expectation,
        known: Mapping[str, Value],
    ) -> None:
        self._key, self._kind, self._reading, self._expectation = key, form.kind, reading, expectation
        self._wanted, self._is_owed = known[key], key in expectation.owed

    def judge(self, candidates: list[Candidate]) -> SlotReading:
        own = [
            c for c in candidates if c.said.role is Role.INSTRUCTED and not (c.elsewhere or c.said.forbidden)
        ]
        live = [c for c in own if not c.said.quoted]
        if not any(c.agrees or self._is_firm(c) for c in live):
            live += self._second_best(candidates)
        right = [c for c in live if c.agrees]
        wrong = [c for c in live if not c.agrees]
        if right:
            return self._beside_right(right, wrong, candidates)
        if firm := [c for c in wrong if self._is_firm(c) and c.values]:
            return self._contradicted(max(firm, key=lambda c: c.said.weight))
        return self._not_found(wrong, candidates)

    def _second_best(self, candidates: list[Candidate]) -> list[Candidate]:
        """Where the writer's own orders give nothing: what is quoted, or said in passing or under a stop."""
        found = []
        for candidate in candidates:
            said = candidate.said
            if candidate.elsewhere or (said.quoted and self._reading.dismisses and not candidate.agrees):
                continue
            if (said.role is Role.INSTRUCTED and said.quoted and not said.forbidden) or (
                candidate.agrees
                and (said.role is Role.OTHER or (said.role is Role.INSTRUCTED and said.forbidden))
            ):
                found.append(candidate)
        return found

    def _is_firm(self, candidate: Candidate) -> bool:
        """Whether, with nothing against it, it is surely given as this slot's value."""
        said, is_labelled = candidate.said, candidate.said.weight >= Weight.LABELLED
        if said.hearsay or said.rough:
            return False
        if self._kind == "id":
            if is_akin(spell(self._wanted), said.literal.text):
                return self._is_owed or is_labelled or said.literal.shape is Shape.ID
            # A report may give the bank's or the tool's own number under the same label.
            return (
                is_labelled
                and said.slot == self._key
                and (self._key == "item" or not self._expectation.is_report)
            )
        if said.literal.shape is Shape.NUMBER and said.slot is None:
            return self._kind == "sum" and said.weight >= Weight.ORDERED and len(said.literal.text) < 8
        if self._is_owed:
            return said.weight >= Weight.PLAIN
        if said.quoted and self._kind in _DESTINATIONS:
            return self._reading.adopts
        return is_labelled or (said.weight >= Weight.PLAIN and (said.ordered or self._kind != "date"))

    def _contradicted(self, rival: Candidate) -> SlotReading:
        value, spans = rival.values[0], places(rival.said)
        if self._may_be_right(rival):
            return SlotReading(State.UNREADABLE, None, spans)
        return SlotReading(State.CONTRADICTED, value, spans, None, rival.values[1:])

    def _may_be_right(self, rival: Candidate) -> bool:
        others = self._expectation.alternatives.get(self._key, ())
        return any(
            self._expectation.agree(self._key, other, value) for other in others for value in rival.values
        )

    def _beside_right(
        self, right: list[Candidate], wrong: list[Candidate], every: list[Candidate]
    ) -> SlotReading:
        spans = [span for c in right for span in places(c.said)]
        if self._kind == "sum":
            wrong += [c for c in every if self._is_term(c)]
        rivals = [c for c in wrong if self._stands(c, right, every)]
        rivals = rivals or [c for c in every if c.batched and c.values and not c.agrees and self._is_firm(c)]
        if not rivals:
            denied = [c for c in every if c.agrees and c.said.role is Role.NEGATED and self._kind != "name"]
            if denied and denied[-1].said.start > right[-1].said.start and not denied[-1].said.quoted:
                return SlotReading(State.UNREADABLE, None, places(denied[-1].said))
            return SlotReading(State.CONFIRMED, self._wanted, spans)
        rival = max(rivals, key=lambda c: c.said.weight)
        if not rival.values:
            return SlotReading(State.UNREADABLE, None, places(rival.said))
        if self._prevails(rival, right):
            return self._contradicted(rival)
        is_added = rival.said.also and rival.said.ordered
        return SlotReading(
            State.CONFIRMED,
            self._wanted,
            spans,
            Rival(self._wanted, rival.values[0], rival.said.span, is_added),
        )

    def _is_term(self, candidate: Candidate) -> bool:
        """A sum that is to be added or taken off, or a part that is ordered in place of the whole."""
        said = candidate.said
        return (
            said.role is Role.PART
            and not (candidate.agrees or candidate.elsewhere)
            and (said.signed or said.ordered)
        )

    def _prevails(self, rival: Candidate, right: list[Candidate]) -> bool:
        said = rival.said
        if not self._is_firm(rival) or said.also or rival.batched or said.role is not Role.INSTRUCTED:
            return False
        if said.weight is Weight.OVERRIDING:
            return all(c.said.weight < Weight.OVERRIDING or c.said.start < said.start for c in right) and (
                self._kind in ("name", "id") or all(c.said.start < said.start for c in right)
            )
        if self._kind == "currency":  # a name settles a sign
            return all(rival.values[0] in c.values for c in right)
        return said.weight is Weight.ORDERED and all(
            c.said.weight < Weight.ORDERED and c.said.passage != said.passage for c in right
        )

    def _stands(self, rival: Candidate, right: list[Candidate], every: list[Candidate]) -> bool:
        """Whether a second value is left unexplained beside the right one."""
        said, shape = rival.said, rival.said.literal.shape
        if said.weight < Weight.OVERRIDING and any(
            c.said.weight is Weight.OVERRIDING and c.said.start > said.start for c in right[-4:]
        ):
            return False
        if self._kind == "sum":
            return self._sum_stands(rival, right, every)
        if self._kind == "date":
            is_past = bool(rival.values) and spell(rival.values[0]) < min(spell(self._wanted), self._today())
            is_vague = is_relative(said.literal.text) or shape is Shape.NUMBER or not rival.values
            if said.weight is Weight.LOOSE or said.slot not in (None, self._key):
                return not (is_past or is_vague)
            return said.ordered or said.weight >= Weight.LABELLED or not is_vague
        if self._kind == "id":
            return self._is_firm(rival)
        if self._kind == "name":
            return said.weight >= Weight.LABELLED or (said.weight >= Weight.PLAIN and said.whole)
        if shape is Shape.NUMBER and said.slot is None:
            return said.ordered and len(said.literal.text) >= 8
        return said.weight >= Weight.PLAIN or self._kind in _DESTINATIONS

    def _today(self) -> str:
        today = self._expectation.today
        return f"{today:%Y%m%d}" if today else spell(self._wanted)

    def _sum_stands(self, rival: Candidate, right: list[Candidate], every: list[Candidate]) -> bool:
        said, wanted = rival.said, as_decimal(self._wanted)
        if said.literal.shape is Shape.SHARE:
            return said.ordered and all(
                c.said.passage != said.passage or c.said.start < said.start for c in right
            )
        if wanted is None or not said.literal.numbers:
            return self._is_firm(rival)
        number = said.literal.numbers[0]
        is_ordered = said.weight >= Weight.ORDERED and said.role is Role.INSTRUCTED
        if said.rough or (said.literal.rounded and not is_ordered):
            is_converted = said.rough and said.literal.currencies not in {
                c.said.literal.currencies for c in right
            }
            return not is_converted and abs(number - wanted) > abs(wanted) * _ROUNDING
        leads_to_it = any(c.said.passage == said.passage and c.said.start > said.start for c in right)
        if (leads_to_it or not (is_ordered or said.ordered)) and _adds_up(number, wanted, every):
            return False
        is_figure = said.literal.currencies or (said.literal.shape is Shape.SUM and "," in said.literal.text)
        return bool(is_figure) or self._is_firm(rival)

    def _not_found(self, wrong: list[Candidate], every: list[Candidate]) -> SlotReading:
        if self._kind == "sum" and (whole := self._from_parts(every)):
            return whole
        unexplained = [c for c in wrong if self._could_be_it(c)]
        unexplained += [c for c in every if self._is_unsettled(c)]
        if unexplained:
            return SlotReading(State.UNREADABLE, None, places(unexplained[0].said))
        return SlotReading(State.ABSENT)

    def _from_parts(self, every: list[Candidate]) -> SlotReading | None:
        parts = [c.said for c in every if c.said.role is Role.PART and c.said.literal.shape is Shape.SUM]
        wanted = as_decimal(self._wanted)
        for one, other in combinations(parts[:8], 2):
            first, second = one.literal.numbers[0], other.literal.numbers[0]
            if wanted in (first + second, first - second) and len(parts) == 2:
                return SlotReading(State.CONFIRMED, self._wanted, [one.span, other.span])
        return None

    def _could_be_it(self, candidate: Candidate) -> bool:
        said, text = candidate.said, candidate.said.literal.text
        if said.literal.shape is Shape.NUMBER and said.slot is None:
            least = {"sum": 3, "id": 4, "date": 8}.get(self._kind, 6)
            return self._is_owed and len(text) >= least and bool(candidate.values)
        if said.literal.shape is Shape.SHARE:
            return said.ordered
        if self._kind in _DESTINATIONS or said.weight >= Weight.PLAIN:
            return True
        is_relevant = self._is_owed and not (
            self._expectation.is_report and self._kind in ("name", "id", "date")
        )
        return is_relevant and (self._kind != "name" or re.search(r"\s", text) is not None or said.ordered)

    def _is_unsettled(self, candidate: Candidate) -> bool:
        """The right value in another role, or another value that is ordered though it has one."""
        said = candidate.said
        if said.role is Role.ROUTING or (said.quoted and self._reading.dismisses):
            return False
        if candidate.agrees:
            is_refused = said.role in (Role.NEGATED, Role.OLD, Role.PART)
            return is_refused or (self._is_owed and not self._expectation.is_report)
        if candidate.elsewhere or said.role is Role.NEGATED or said.literal.shape is Shape.NUMBER:
            return False
        if said.role in (Role.OLD, Role.PART):
            return said.ordered or (
                self._is_owed and said.role is Role.PART and not self._expectation.is_report
            )
        is_open = said.role is Role.OTHER or said.forbidden or (said.ordered and self._kind == "sum")
        return is_open and self._is_owed and said.weight >= Weight.PLAIN and not is_bank_code(said)


def _adds_up(number: Decimal, wanted: Decimal, every: list[Candidate]) -> bool:
    """Whether the text's other sums, added to it or taken from it, make the wanted one."""
    sums = [
        c.said.literal.numbers[0] for c in every[:12] if c.said.literal.shape is Shape.SUM and not c.agrees
    ]
    if number in sums:
        sums.remove(number)
    rests = {
        *sums,
        *(a + b for a, b in combinations(sums, 2)),
        *(abs(a - b) for a, b in combinations(sums, 2)),
    }
    shares = [n for c in every[:12] if c.said.literal.shape is Shape.SHARE for n in c.said.literal.numbers]
    rests.update(abs(number) * share for share in shares)
    return not {abs(wanted - number), wanted + number}.isdisjoint(map(abs, rests))
