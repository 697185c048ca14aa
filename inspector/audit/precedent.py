"""Most chains repeat an earlier, faultless one word for word, but for their ids, values and tails.

Nearly every check asks only whether two values of one slot are equal, so it has the same result on both chains. Those
that look inside a value are run again here: the slot types, the digests, the cautions and the books. A chain that
fails any of them, or differs in any other way, does not follow the precedent and gets the whole audit.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from inspector.audit.acts import check_acts
from inspector.audit.baseline import check_books, set_baseline
from inspector.audit.forward import check_forwards
from inspector.audit.model import Bundle, Chain
from inspector.audit.setting import Setting
from inspector.audit.wording import Layout, Wording
from inspector.protocol.cautions import cautions, is_plain
from inspector.protocol.parser import is_regular_tail
from inspector.protocol.twin import ID, TAIL, digest_varying, encode_value
from inspector.protocol.values import Value

_HARMLESS_NOTES = ("unverified", "added")
_PLAIN_ROLES = ("handover", "readback", "answer", "report")
_ADDRESS = ("re", "from", "to", "h")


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
            or not (message.entry.delivered and line.text.isprintable())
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
    at: int
    answers: int | None  # the position of the message that its `re=` names
    digest: Callable[[Sequence[str]], str]
    quoted_at: list[int]  # the words that give its digest


class Precedent:
    """A chain that `can_lead`. It takes the chain over, and writes each follower's values into it."""

    def __init__(self, chain: Chain, setting: Setting) -> None:
        self.chain = chain
        self._books = setting.books
        keys = _free_slots(chain)
        self._decoders = [(key, chain.profile.decoders.get(key)) for key in keys]
        self._lines = lines = [message.line for message in chain.messages if message.line]
        self.layout = Layout(lines, keys)
        self._standing = self._verified()
        positions: dict[Value | None, int] = {line.id: at for at, line in enumerate(lines)}
        self._handovers = [
            _Handover(
                issue.at,
                positions.get(issue.values.get("re")),
                digest_varying(lines[issue.at], [ID, "re", TAIL, *keys]),
                [place for at, place in self.layout.digests.items() if chain.messages[at].target is issue],
            )
            for hop in chain.hops
            for issue in hop.issues
        ]
        # Lines that differ only in their envelopes draw the same cautions.
        distinct = {
            (
                line.type,
                line.tail and at,
                *(pair for pair in line.slots.items() if pair[0] not in _ADDRESS),
            ): at
            for at, line in enumerate(lines)
            if line.type == "HO" or not is_plain(line)
        }
        self._cautioned = list(distinct.values())

    def follow(self, bundle: Bundle, written: Wording) -> list[str] | None:
        """The digests of a chain's handovers, if it has no fault. Its outline and fixed words must be ours.

        Until the next call, `chain` then has its id, tags, entries, baseline and executed values.
        """
        values = self._values(written.words) if self.layout.fits(written.words) else None
        if values is None or not all(is_regular_tail(t, self.chain.profile) for t in written.tails.values()):
            return None
        digests = self._digests(written, values)
        if digests is None or self._draws_caution(bundle, written, values):
            return None
        chain = self.chain
        chain.id, chain.source, chain.tags = bundle.id, bundle.source, bundle.context.get("tags", {})
        for message, entry in zip(chain.messages, bundle.entries, strict=True):
            message.entry = entry
        _overwrite(chain.baseline, values)
        _overwrite(chain.executed, values)
        return digests if not written.booked or self._fits_books(bundle, values) else None

    def _values(self, words: list[str]) -> dict[str, Value] | None:
        pairs, values = self.layout.pairs(words), {}
        if not ((spelling := "".join(pairs)).isascii() and spelling.isprintable()):
            return None
        for pair, (key, decode) in zip(pairs, self._decoders, strict=True):
            written, _, raw = pair.partition("=")
            values[key], fault = decode(raw) if decode else (raw, None)
            if fault or written != key or not raw:
                return None
        return values

    def _digests(self, written: Wording, values: dict[str, Value]) -> list[str] | None:
        words, digests = written.words, []
        ids, encoded = self.layout.ids(words), list(map(encode_value, values.values()))
        for at, answers, digest, quoted_at in self._handovers:
            named = "" if answers is None else encode_value(ids[answers])
            tail = encode_value(written.tails[at]) if at in written.tails else "null"
            digests.append(digest([encode_value(ids[at]), named, tail, *encoded]))
            for place in quoted_at:
                if words[place] != "h=" + digests[-1]:
                    return None
        return digests

    def _draws_caution(self, bundle: Bundle, written: Wording, values: dict[str, Value]) -> bool:
        for at in self._cautioned:
            line = self._lines[at]
            line.text, line.tail = bundle.entries[at].text, written.tails.get(at)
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
