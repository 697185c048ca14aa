"""Most chains repeat an earlier, faultless one word for word, but for their ids, values and tails.

Nearly every check asks only whether two values of one slot are equal, so it has the same result on both chains. Those
that look inside a value are run again here: the slot types, the digests, the cautions and the books. A chain that
fails any of them, or differs in any other way, does not follow the precedent and gets the whole audit.
"""

from collections.abc import Callable, Hashable, Sequence
from operator import itemgetter
from typing import NamedTuple

from inspector.audit.acts import check_acts
from inspector.audit.baseline import check_books, set_baseline
from inspector.audit.forward import check_forwards
from inspector.audit.model import Bundle, Chain
from inspector.audit.setting import Setting
from inspector.audit.wording import Wording
from inspector.logs.entry import Entry
from inspector.protocol.cautions import cautions, is_plain
from inspector.protocol.parser import is_regular_tail
from inspector.protocol.twin import ID, TAIL, digest_varying, encode_value
from inspector.protocol.values import Value

_LONGEST = 100  # messages
_RECORDS = frozenset(("record", "records", "record_source"))
_HARMLESS_CONTEXT = _RECORDS | {"tags", "clock", "alone", "trial", "remarks"}
_HARMLESS_NOTES = ("unverified", "added")
_PLAIN_ROLES = ("handover", "readback", "answer", "report")
_ADDRESS = ("re", "from", "to", "h")
_TEXT, _EXTRA = (itemgetter(Entry._fields.index(name)) for name in ("text", "extra"))
_LOGGED = itemgetter(*map(Entry._fields.index, ("sender", "receiver", "role", "hop", "delivered")))


def outline(bundle: Bundle) -> tuple[Hashable, str] | None:
    """What a precedent and all its followers share, and the chain's text.

    None where the log says more of the chain than its lines, since no precedent covers that.
    """
    entries, context = bundle.entries, bundle.context
    if len(entries) > _LONGEST or not _HARMLESS_CONTEXT.issuperset(context) or context.get("remarks"):
        return None
    if any(map(_EXTRA, entries)):
        return None
    opening = entries[0].text.partition("-")[0]
    return (opening, _RECORDS.isdisjoint(context), *map(_LOGGED, entries)), "\n".join(map(_TEXT, entries))


def can_lead(chain: Chain) -> bool:
    """Only what is known to be safe: handed on, read back, cleared and done, with no deadline or guess."""
    guide = chain.profile.guide
    if chain.outcome != "done" or guide.citation:
        return False
    if any(f.severity != "note" or f.code not in _HARMLESS_NOTES for f in chain.findings):
        return False
    if any(
        hop.link not in ("first", "forward") or hop.state not in ("done", "forwarded") for hop in chain.hops
    ):
        return False
    if any(len(hop.readbacks) > 1 for hop in chain.hops) or not chain.executed.keys().isdisjoint(_ADDRESS):
        return False
    ids: set[Value | None] = {None}
    for message in chain.messages:
        line, verdict = message.line, message.verdict
        if (
            line is None
            or line.problems
            or line.tail == ""
            or line.profile is not chain.profile
            or line.id in ids
            or line.slots.get("re") not in ids
            or message.role not in _PLAIN_ROLES
            or message.inferred
            or not (
                message.entry.delivered
                and line.text.isprintable()
                and line.text.partition(" // ")[0].isascii()
            )
            or not line.slots.keys().isdisjoint(("exp", *guide.aliases))
            or (verdict is not None and (not verdict.passed or verdict.tiers["comprehension"] != "not-asked"))
            or ("h" in line.slots and (verdict is None or verdict.tiers["integrity"] != "pass"))
        ):
            return False
        ids.add(line.id)
    return True


def _free_slots(chain: Chain) -> list[str]:
    """The slots that may hold another value in a follower. Each has one value all through the chain."""
    held: dict[str, set[str]] = {}
    for message in chain.messages:
        for word in message.entry.text.partition(" // ")[0].split(" ")[3:]:
            held.setdefault(word.partition("=")[0], set()).add(word)
    free = ("item", "due", *chain.profile.own_slots)
    return [key for key, words in held.items() if len(words) == 1 and (key in free or key.startswith("x_"))]


class _Handover(NamedTuple):
    digest: Callable[[Sequence[str]], str]
    parts: tuple[int, int | None, int | None]  # the groups of its id, its `re=` and its tail
    quoted_in: list[int]  # the groups that give its digest


class Precedent:
    """A chain that `can_lead`. It takes the chain over, and writes each follower's values into it."""

    def __init__(self, chain: Chain, bundle: Bundle, setting: Setting) -> None:
        self.chain = chain
        self._books = books = setting.books
        self._booked = bool(books.records or books.master or books.covers or _RECORDS & bundle.context.keys())
        self._standing = self._verified()
        self._lines = lines = [message.line for message in chain.messages if message.line]
        self.wording = wording = Wording(lines, _free_slots(chain))
        self._ids = itemgetter(*wording.ids.values())  # a chain that is done has at least two
        profile, ids = chain.profile, wording.ids
        self._typed = [
            (k, profile.decoders[k]) for k in wording.values if profile.type_of(k) not in ("token", "ref")
        ]
        self._handovers = [
            _Handover(
                digest_varying(lines[issue.at], [*wording.values, ID, "re", TAIL]),
                (ids[lines[issue.at].id], ids.get(issue.values.get("re")), wording.tails.get(issue.at)),
                [group for at, group in wording.digests.items() if chain.messages[at].target is issue],
            )
            for hop in chain.hops
            for issue in hop.issues
        ]
        # Lines that differ only in their envelopes draw the same cautions.
        self._cautioned = {
            (line.type, line.tail and at, *(s for s in line.slots.items() if s[0] not in _ADDRESS)): at
            for at, line in enumerate(lines)
            if line.type == "HO" or not is_plain(line)
        }.values()

    def follow(self, bundle: Bundle, groups: Sequence[str]) -> list[str] | None:
        """The digests of a chain's handovers, if it has no fault. It must have our outline, and match `wording`.

        Until the next call, `chain` then has its id, tags, entries, baseline and executed values.
        """
        chain = self.chain
        if len(set(self._ids(groups))) < len(self._lines):
            return None
        values: dict[str, Value] = {key: groups[group] for key, group in self.wording.values.items()}
        for key, decode in self._typed:
            values[key], fault = decode(str(values[key]))
            if fault:
                return None
        digests = self._digests(groups, values)
        if digests is None or self._draws_caution(bundle, groups, values):
            return None
        chain.id, chain.source, chain.tags = bundle.id, bundle.source, bundle.context.get("tags", {})
        for message, entry in zip(chain.messages, bundle.entries, strict=True):
            message.entry = entry
        _overwrite(chain.baseline, values)
        _overwrite(chain.executed, values)
        return digests if not self._booked or self._fits_books(bundle, values) else None

    def _digests(self, groups: Sequence[str], values: dict[str, Value]) -> list[str] | None:
        digests, encoded = [], list(map(encode_value, values.values()))
        for digest, (id_, named, tail), quoted_in in self._handovers:
            parts = (
                f'"{groups[id_]}"',  # an id needs no escaping
                "" if named is None else f'"{groups[named]}"',
                "null" if tail is None else encode_value(groups[tail]),
            )
            digests.append(digest([*encoded, *parts]))
            for group in quoted_in:
                if groups[group] != digests[-1]:
                    return None
        return digests

    def _draws_caution(self, bundle: Bundle, groups: Sequence[str], values: dict[str, Value]) -> bool:
        for at in self._cautioned:
            line = self._lines[at]
            line.text = bundle.entries[at].text
            if at in self.wording.tails:
                line.tail = groups[self.wording.tails[at]]
                if not is_regular_tail(line.tail, line.profile):
                    return True
            _overwrite(line.slots, values)
            if cautions(line):
                return True
        return False

    def _fits_books(self, bundle: Bundle, values: dict[str, Value]) -> bool:
        chain, books = self.chain, self._books
        for line in self._lines:
            _overwrite(line.slots, values)
        chain.record, chain.from_record, chain.findings = None, frozenset(), []
        chain.acts, chain.executed, chain.execution = [], {}, {}
        set_baseline(chain, bundle.context, books)
        check_forwards(chain, books)
        check_books(chain, books)
        check_acts(chain, bundle.context, books)
        return all(f.severity == "note" for f in chain.findings) and self._verified() == self._standing

    def _verified(self) -> Hashable:
        """How much of the chain the books vouch for."""
        chain = self.chain
        return chain.record is None, chain.from_record, tuple(chain.baseline), tuple(chain.execution.items())


def _overwrite(slots: dict[str, Value], values: dict[str, Value]) -> None:
    for key in values:
        if key in slots:
            slots[key] = values[key]
