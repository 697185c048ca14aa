"""Reading a prose message for the values that it should carry."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial

from inspector.audit.model import Chain, Message
from inspector.books.books import Books
from inspector.prose.checking.expectation import Expectation, State
from inspector.prose.checking.understanding import understand
from inspector.prose.literals import Shape
from inspector.prose.reader import LONGEST, read
from inspector.prose.statements import Doubt, Reading, Weight
from inspector.prose.vocabulary import PIECE
from inspector.protocol.profiles.profile import ROUTING, Profile
from inspector.values.slots import Value, spell

_MOST_IDS = 20  # that are looked up for one message


def likely_profiles(text: str, profiles: Sequence[Profile]) -> list[Profile]:
    """Those whose words the text uses half as much as any's, or more. A user's own patterns may match without them."""
    words = set(PIECE.findall(text[:LONGEST].lower()))
    used = [len(words & profile.vocabulary.trade_words) for profile in profiles]
    return [
        p
        for p, count in zip(profiles, used, strict=True)
        if 2 * count >= max(used) or p.vocabulary.has_patterns
    ]


def fit(text: str, profile: Profile) -> int:
    """How many of a profile's slots the text surely states. An ask counts twice."""
    if profile.is_core:
        return 0
    reading = read(text, profile.vocabulary)
    named = {said.slot for said in reading.statements if said.slot and said.weight >= Weight.LABELLED}
    typed = {said.literal.shape for said in reading.statements if said.whole or said.literal.currencies}
    kinds = {slot.form.kind for slot in profile.vocabulary.slots.values()}
    return 2 * bool(reading.asks) + len(named) + sum(not kinds.isdisjoint(shape.formats) for shape in typed)


def ids_in(chain: Chain, message: Message) -> list[str]:
    statements = read(message.entry.text, chain.profile.vocabulary).statements
    ids = (s.literal.text for s in statements if s.literal.shape in (Shape.ID, Shape.NUMBER))
    return [id_ for id_ in dict.fromkeys(ids) if len(id_) > 3][:_MOST_IDS]


@lru_cache(maxsize=256)
def _keys(profile: Profile, ask: Value | None) -> tuple[str, ...]:
    """The slots that prose is read for: the act's, and those with a format or words that are no other act's."""
    guide, needed = profile.guide, profile.exec_slots(ask)
    of_acts = {key for code in profile.exec for key in (*profile.exec[code], *guide.ask(code).facts)}
    described = [
        key for key, slot in guide.slots.items() if slot.format or slot.words or slot.phrases or slot.prose
    ]
    own = [key for key in described if key not in of_acts]
    rest = needed or [key for key in profile.own_slots if key in of_acts or not guide.slot(key).stops]
    return tuple(
        key
        for key in dict.fromkeys(("item", *rest, *guide.ask(ask).facts, *guide.ask(ask).needs, *own))
        if key not in profile.vocabulary.sum_parts
    )


def is_owed(profile: Profile, ask: Value | None, key: str) -> bool:
    """Whether prose should pass the slot on. Some, such as a priority, are not read; some are the receiver's to look up."""
    slot = profile.guide.slot(key)
    if key in profile.own_slots and key not in profile.types["HO"].allowed:
        return False
    is_described = key == "item" or bool(slot.format or slot.words or slot.phrases)
    return key in profile.exec_slots(ask) or (is_described and key in _keys(profile, ask))


def read_instruction(chain: Chain, message: Message, record: Mapping[str, Value], books: Books) -> None:
    """The first handover. Its record, once found, says what it asks where its own words do not."""
    reading = read(message.entry.text, chain.profile.vocabulary)
    stated = reading.ask
    ask = record.get("ask") or (stated.code if stated else None)
    _read(chain, message, reading, {**record, "ask": ask} if ask else record, (), books)
    for key in message.values.keys() & record.keys() if record else ():
        if chain.profile.format(key).is_name:  # a record's short name says less than the message does
            message.values[key] = _fuller(message, key)
    if ask is not None:
        _read_ask(message, reading, ask)
    message.checked = bool(message.values.keys() - {"ask"}) or stated is not None


def _fuller(message: Message, key: str) -> Value:
    spans = (message.words or {}).get(key, ())
    written = [" ".join(message.entry.text[start:end].replace(">", " ").split()) for start, end in spans]
    return (
        message.values[key]
        if " " in spell(message.values[key])
        else max(written, key=len, default=message.values[key])
    )


def read_handover(
    chain: Chain, message: Message, owed: Mapping[str, Value], baseline: Mapping[str, Value], books: Books
) -> None:
    """A later handover, against what its sender was handed, and for the rest against the baseline."""
    owed = {key: value for key, value in owed.items() if key not in ROUTING}
    if not owed:
        read_instruction(chain, message, baseline, books)
        return
    reading, expected = read(message.entry.text, chain.profile.vocabulary), {**baseline, **owed}
    _read(chain, message, reading, expected, owed, books)
    message.checked = True
    if "ask" in expected:
        _read_ask(message, reading, expected["ask"])
    if "item" in owed and spell(owed["item"]).endswith(f":{owed.get(chain.profile.guide.name_slot or '')}"):
        message.values.setdefault("item", owed["item"])  # an item that is only the party's name


def _read_ask(message: Message, reading: Reading, wanted: Value) -> None:
    """Not saying what to do in the expected words is no evidence of change."""
    right = [ask for ask in reading.asks if ask.code == wanted]
    found = right or [ask for ask in reading.asks if not ask.done][:1]
    message.values["ask"] = found[0].code if found else wanted
    if found and message.words is not None:
        message.words["ask"] = [ask.span for ask in found]


def read_report(chain: Chain, message: Message, plan: Mapping[str, Value], books: Books) -> None:
    reading = read(message.entry.text, chain.profile.vocabulary)
    is_astray = message.hop is not None and (message.hop.astray or message.hop.apart)
    _read(chain, message, reading, plan if is_astray else {**chain.baseline, **plan}, plan, books)
    message.checked = bool(message.values)
    for key in list(message.values if message.stop else message.rivals):  # in doubt: neither right nor wrong
        del message.values[key]


def _read(
    chain: Chain,
    message: Message,
    reading: Reading,
    expected: Mapping[str, Value],
    owed: Collection[str],
    books: Books,
) -> None:
    profile, time, is_report = chain.profile, message.entry.time, message.role == "report"
    ask = expected.get("ask")
    keys = ("item", *profile.exec_slots(ask)) if is_report else _keys(profile, ask)
    earlier = message.target or chain.first
    expectation = Expectation(
        keys,
        expected,
        partial(books.agree, profile),
        owed,
        datetime.fromtimestamp(time, UTC).date() if time is not None else None,
        is_report,
        (earlier.alternatives if earlier and earlier is not message else None) or {},
    )
    slots, message.stop, doubts = understand(reading, profile.vocabulary, expectation)
    message.values = {key: found.value for key, found in slots.items() if found.value is not None}
    message.words = {key: list(found.spans) for key, found in slots.items() if found.spans}
    message.rivals = {key: found.rival for key, found in slots.items() if found.rival}
    message.alternatives = {
        **expectation.alternatives,
        **{k: f.alternatives for k, f in slots.items() if f.alternatives},
    }
    message.doubts = [
        *doubts,
        *(
            Doubt(found.spans[0], f"leaves the {profile.noun(key)} in doubt", key)
            for key, found in slots.items()
            if found.state is State.UNREADABLE
        ),
    ]
