"""A reading held against what is expected: which statements are whose, and whether a stop is meant for this work."""

import re
from decimal import Decimal

from inspector.prose.checking.expectation import Expectation, SlotReading, State, Understanding
from inspector.prose.checking.meanings import is_akin, is_bank_code, meanings
from inspector.prose.checking.slots import Candidate, SlotJudge
from inspector.prose.literals import Shape
from inspector.prose.statements import Reading, Role, Statement, Stop, Weight
from inspector.prose.vocabulary import Vocabulary
from inspector.values.accounts import compact
from inspector.values.slots import Value, as_decimal, spell
from inspector.values.sums import as_money

_ABSENT = SlotReading(State.ABSENT)
_MOST = 400  # statements that are weighed for one slot


def understand(reading: Reading, vocabulary: Vocabulary, expectation: Expectation) -> Understanding:
    return _Listener(reading, vocabulary, expectation).understand()


class _Listener:
    def __init__(self, reading: Reading, vocabulary: Vocabulary, expectation: Expectation) -> None:
        self._reading, self._vocabulary, self._expectation = reading, vocabulary, expectation
        self._keys = [key for key in vocabulary.slots if key in expectation.keys]
        self._known = dict(expectation.values)
        self._alternatives: dict[str, tuple[Value, ...]] = {}
        self._by_format: dict[str, list[Statement]] = {}
        for said in reading.statements:
            for kind in said.literal.shape.formats:
                self._by_format.setdefault(kind, []).append(said)
        self._taken: set[int] = set()  # the starts of statements that are some slot's
        self._own: list[Statement] = []  # the work's own item
        self._strangers: list[Statement] = []  # other items
        self._elsewhere: set[int] = set()  # the starts of statements that stand with those
        self._batched: set[int] = set()  # the passages that ask for them
        self._slots: dict[str, SlotReading] = {}

    def understand(self) -> Understanding:
        for key in self._keys:
            if key not in self._known:
                self._choose(key)
            if key == "item" and key in self._known:
                self._find_strangers()
        self._taken.clear()
        for key in sorted(self._keys, key=lambda key: self._kind(key) == "currency"):
            found = self._slots[key] = self._judge(key) if key in self._known else self._unchosen(key)
            self._taken.update(start for start, _ in found.spans if found.state is not State.UNREADABLE)
            if found.rival:
                self._taken.add(found.rival.span[0])
        return Understanding(self._slots, self._stop(), self._reading.doubts)

    def _kind(self, key: str) -> str:
        return self._vocabulary.slots[key].form.kind

    def _statements(self, key: str) -> list[Statement]:
        """Those of the slot's format that no other slot's label claims."""
        kind, keys = self._kind(key), self._keys
        found = [
            said
            for said in self._by_format.get(kind, ())
            if said.slot == key
            or (said.start not in self._taken and (said.slot is None or self._is_free(said.slot, said, keys)))
        ]
        for shape in ("code", "text"):
            if shape != kind and shape in self._by_format:
                found += [said for said in self._by_format[shape] if said.slot == key]
        if kind == "currency":
            found += self._priced(key)
        return found

    def _is_free(self, label: str, said: Statement, keys: list[str]) -> bool:
        """Another ask's word for a date still gives this one's, a part counts towards its sum, and a far label is weak."""
        shape = said.literal.shape
        if shape is Shape.ID:
            return said.weight is Weight.LOOSE
        is_spare = shape in (Shape.DAY, Shape.MOMENT) or said.role in (Role.PART, Role.OLD)
        return (is_spare and label not in keys) or (
            label in self._vocabulary.sum_parts and shape is Shape.SUM
        )

    def _priced(self, unit: str) -> list[Statement]:
        """The sums whose currency is this slot's."""
        slots = self._vocabulary.slots
        owners = [key for key in self._keys if slots[key].unit == unit] or [
            k for k in self._keys if self._kind(k) == "sum"
        ]
        starts = {start for key in owners[:1] for start, _ in self._slots.get(key, _ABSENT).spans}
        sums = [said for said in self._by_format.get("sum", ()) if said.literal.currencies]
        chosen = [
            said for said in sums if said.start in starts or (said.start in self._taken and not self._slots)
        ]
        return [said.bare() for said in chosen or [s for s in sums if s.role is Role.INSTRUCTED][:1]]

    def _meanings(self, key: str, said: Statement) -> tuple[Value, ...]:
        wanted = self._known.get(key)
        if said.literal.shape is Shape.SHARE:
            whole = as_decimal(wanted)
            return tuple(
                as_money((whole * n).quantize(Decimal("0.01"))) for n in said.literal.numbers if whole
            )
        return meanings(self._vocabulary.slots[key].form, said, self._expectation.today, wanted)

    def _is_value_of(self, key: str, said: Statement, values: tuple[Value, ...]) -> bool:
        wanted, agree = self._known[key], self._expectation.agree
        if wanted in values:
            return True
        kind = self._kind(key)
        if kind in ("sum", "date", "currency", "code"):
            return (
                kind == "sum"
                and as_decimal(wanted) in said.literal.numbers
                and said.literal.shape is not Shape.SHARE
            )
        if kind == "id" and compact(spell(wanted)) == compact(said.literal.text):
            return True
        if kind == "name" and said.opens and " " in (rest := said.literal.text.partition(" ")[2]):
            values = (*values, rest)  # any word is capitalised at the start of a sentence
        return any(agree(key, wanted, value) for value in values)

    def _choose(self, key: str) -> None:
        """With nothing expected, the text's weightiest statement stands for the slot."""
        options = [
            said
            for said in self._statements(key)
            if said.role is Role.INSTRUCTED
            and said.start not in self._elsewhere
            and self._is_choice(key, said)
        ]
        options.sort(key=lambda s: (s.forbidden, s.quoted, not s.whole, -s.weight, s.slot != key))
        for said in options[:8]:
            if values := self._meanings(key, said):
                if self._kind(key) == "date" and self._known.get(self._currency_key()) == "USD":
                    values = values[::-1] if "/" in said.literal.text else values
                self._known[key], self._alternatives[key] = values[0], values[1:]
                if self._kind(key) == "name" and said.opens and said.literal.text.count(" ") > 1:
                    self._alternatives[key] = (said.literal.text.partition(" ")[2],)
                self._taken.add(said.start)
                return

    def _currency_key(self) -> str:
        return next((key for key in self._keys if self._kind(key) == "currency"), "")

    def _is_choice(self, key: str, said: Statement) -> bool:
        shape, kind = said.literal.shape, self._kind(key)
        if said.hearsay or said.rough or shape is Shape.SHARE or (kind == "account" and is_bank_code(said)):
            return False
        if said.quoted and self._reading.dismisses:
            return False
        if kind == "code" and key in self._vocabulary.implied and self._has_parts():
            return False
        if said.slot == key:
            return shape is not Shape.NUMBER or len(said.literal.text) > 2 or kind == "sum"
        if key == "item" and shape is Shape.ID and said.slot is None:  # a bare id beside a sum
            return any(
                other.passage == said.passage and other.literal.currencies
                for other in self._by_format.get("sum", ())[:8]
            )
        return (
            kind != "id" and shape is not Shape.NUMBER and said.weight >= Weight.PLAIN and self._is_usual(key)
        )

    def _is_usual(self, key: str) -> bool:
        """Of the slots with one format, only the first takes a value that has no label."""
        return key == next(other for other in self._keys if self._kind(other) == self._kind(key))

    def _has_parts(self) -> bool:
        """Whether a sum is broken down, so that words such as "net" only label its figures."""
        return any(said.role is Role.PART for said in self._by_format.get("sum", ()))

    def _unchosen(self, key: str) -> SlotReading:
        """A value that is surely given, and has no reading, is not absent."""
        if not self._expectation.is_report:
            for said in self._statements(key):
                is_given = said.role is Role.INSTRUCTED and (said.ordered or said.slot == key) and said.weight
                if is_given and self._kind(key) in ("date", "time") and said.start not in self._elsewhere:
                    return SlotReading(State.UNREADABLE, None, [said.span])
        return _ABSENT

    def _find_strangers(self) -> None:
        """What stands with another item's id is that item's."""
        item = spell(self._known["item"])
        ids = [said for said in self._by_format.get("id", ()) if said.slot in ("item", None)]
        for said in ids:
            if said.role in (Role.ASIDE, Role.ROUTING, Role.OLD):
                continue
            if self._is_value_of("item", said, (said.literal.text,)):
                self._own.append(said)
            elif not self._is_known_id(said, "item") and len(said.literal.text) > 2:
                is_labelled = said.slot == "item" and said.weight >= Weight.LABELLED
                if is_labelled or (said.literal.shape is Shape.ID and is_akin(item, said.literal.text)):
                    self._strangers.append(said)
        if self._strangers and any(said.role is not Role.NEGATED for said in self._own):
            self._mark_elsewhere()

    def _mark_elsewhere(self) -> None:
        own_groups, own = {said.group for said in self._own}, {said.start for said in self._own}
        strangers = [
            s for s in self._strangers if s.role is not Role.NEGATED and s.weight < Weight.OVERRIDING
        ]
        groups = {said.group for said in strangers} - own_groups
        clauses = {(s.passage, s.clause) for s in strangers} - {(s.passage, s.clause) for s in self._own}
        starts, after = {said.start for said in strangers}, None
        for said in sorted(self._reading.statements, key=lambda said: said.start):
            after = said.passage if said.start in starts else None if said.start in own else after
            if said.group in groups or (said.passage, said.clause) in clauses or after == said.passage:
                self._elsewhere.add(said.start)
        self._batched = {s.passage for s in strangers if s.ordered and s.role is Role.INSTRUCTED}
        stopped = {stop.passage for stop in self._reading.stops}
        # The id itself is a rival, unless something says why it is there.
        self._elsewhere -= {said.start for said in strangers if said.passage not in stopped}

    def _is_known_id(self, said: Statement, but: str) -> bool:
        text = compact(said.literal.text)
        return any(
            key != but and isinstance(value, str) and compact(value.rpartition(":")[2]) == text
            for key, value in self._known.items()
        )

    def _judge(self, key: str) -> SlotReading:
        form, statements = self._vocabulary.slots[key].form, self._statements(key)
        if len(statements) > _MOST:
            return SlotReading(State.UNREADABLE, None, [(statements[0].start, statements[-1].end)])
        if self._known[key] == self._vocabulary.implied.get(key) and self._has_parts():
            return (
                SlotReading(State.CONFIRMED, self._known[key]) if key in self._expectation.owed else _ABSENT
            )
        candidates = []
        for said in statements:
            values = self._meanings(key, said)
            agrees = self._is_value_of(key, said, values)
            if agrees and form.kind == "account" and is_bank_code(said):
                continue
            if agrees or not self._is_anothers(key, said, values):
                elsewhere = said.start in self._elsewhere
                is_batched = elsewhere and said.passage in self._batched and said.role is Role.INSTRUCTED
                candidates.append(Candidate(said, values, agrees, elsewhere, is_batched))
        found = SlotJudge(key, form, self._reading, self._expectation, self._known).judge(candidates)
        if found.state is State.CONFIRMED and key in self._alternatives:
            return found._replace(alternatives=self._alternatives[key])
        is_doubtful = found.state is State.ABSENT or (
            found.state is State.UNREADABLE and not any(c.agrees for c in candidates)
        )
        return (self._anywhere(key) if is_doubtful else None) or found

    def _is_anothers(self, key: str, said: Statement, values: tuple[Value, ...]) -> bool:
        """Another slot's right value is no rival, unless it is put under this slot's label as well as its own."""
        kind = self._kind(key)
        if said.literal.shape in (Shape.ID, Shape.NUMBER) and self._is_known_id(said, key):
            twice = (
                sum(other.literal.text == said.literal.text for other in self._by_format["id"][:_MOST]) > 1
            )
            return not (said.slot == key and said.weight >= Weight.LABELLED and twice) or self._has_own_label(
                key
            )
        if kind == "id" and self._has_own_label(key):
            ids = self._by_format["id"][:_MOST]
            return (
                any(
                    s.slot not in (None, key) and s.literal.text == said.literal.text and s.weight
                    for s in ids
                )
                and not said.ordered
            )
        if said.slot == key:
            return False
        if not self._is_usual(key) and kind != "id":
            return True
        others = [k for k in self._keys if k != key and k in self._known and self._kind(k) == kind]
        return (
            said.weight < Weight.ORDERED
            and not said.ordered
            and any(self._is_value_of(k, said, values) for k in others)
        )

    def _has_own_label(self, key: str) -> bool:
        ids = self._by_format["id"][:_MOST]
        return any(said.slot == key and self._is_value_of(key, said, (said.literal.text,)) for said in ids)

    def _anywhere(self, key: str) -> SlotReading | None:
        """A name or id in a spelling, or under a label, that the scan does not take for one."""
        kind, wanted, text = self._kind(key), self._known[key], self._reading.text
        if kind not in ("name", "id", "text", "data") or (
            kind != "name" and key not in self._expectation.owed
        ):
            return None
        words = re.findall(r"[^\W_]+", spell(wanted).rpartition(":")[2] if key == "item" else spell(wanted))
        if kind == "name":
            endings = "|".join(self._vocabulary.name_endings) or "$^"
            pattern = rf"{words[0]}(?:(?: [\w&]+){{0,4}}? (?:{endings}))?" if words else ""
        else:
            pattern = r"[\W_]?".join(words)
        is_there = bool(words) and words[0].lower() in text.lower()
        found = re.compile(rf"(?<![\w@-]){pattern}(?![\w@-]|\.\w)", re.I).search(text) if is_there else None
        if found is None:
            return None
        is_right = kind != "name" or self._expectation.agree(key, wanted, found[0])
        return (
            SlotReading(State.CONFIRMED, wanted, [found.span()])
            if is_right
            else SlotReading(State.UNREADABLE, None, [found.span()])
        )

    def _stop(self) -> Stop | None:
        ask, is_report = self._known.get("ask"), self._expectation.is_report
        stops = [
            stop
            for stop in self._reading.stops
            if (not stop.asks or ask is None or ask in stop.asks)
            and not (stop.ahead if is_report else stop.past)
        ]
        if not stops:
            return None
        own = {(said.passage, said.clause) for said in self._own}
        others = {(s.passage, s.clause) for s in self._reading.statements if self._is_other_object(s)} - own
        sentences = {passage for passage, _ in others} - {passage for passage, _ in own}
        sentences -= {s.passage for s in self._reading.statements if s.start in self._taken and s.ordered}
        meant = [
            s
            for s in stops
            if (s.passage, s.clause) not in others
            and (s.passage not in sentences or (s.sure and not self._strangers))
        ]
        return max(meant, key=lambda stop: stop.sure, default=None)

    def _is_other_object(self, said: Statement) -> bool:
        """Whether a stop beside it is about it, and so not about this work."""
        if said.start in self._taken:
            return False
        shape = said.literal.shape
        if shape in (Shape.ID, Shape.NUMBER):
            return bool(self._own) and (
                said.start in self._elsewhere or (said.role is Role.OLD and shape is Shape.ID)
            )
        if shape in (Shape.ACCOUNT, Shape.ENDING, Shape.EMAIL):
            return said.forbidden or said.role in (Role.OLD, Role.NEGATED)
        return said.forbidden and (shape is Shape.SUM or (shape is Shape.NAME and said.whole))
