"""Values and faults in the words of a reader who does not know the protocol."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from inspector.audit.codes import CODES
from inspector.protocol.finding import Finding, counted, listed
from inspector.protocol.profiles.profile import ROUTING, Profile
from inspector.values.characters import visible
from inspector.values.slots import Value

NOT_BUSINESS = ROUTING | {"h", "x_tok"}
_OF_VALUES = {
    "drift": "{} changed",
    "dropped": "{} left out",
    "added": "{} added",
    "record": "{} not as in the books",
    "wrong-act": "wrong {}",
    "report": "{} misreported",
    "conflict": "{} in doubt",
    "echo": "{} not repeated as sent",
    "execution": "{} not as instructed",
    "contradiction": "{} contradicted",
    "unverified": "{} not checked",
}
_OF_CODES = {
    "receipt": "answers the wrong message",
    "echo": "not repeated as sent",
    "syntax": "badly formed",
    "unknown-key": "unknown field",
    "dangling": "answers a missing message",
    "orphaned": "never taken up",
    "tail-conflict": "its note disagrees",
    "no-readback": "not read back",
}
_OF_DIGESTS = {
    "tail-omitted": "the note was lost",
    "tail-truncated": "the note was cut short",
    "other-message": "held another message",
    "slot-omitted": "a value was lost",
    "value-changed": "held another value",
    "other-profile": "used another profile",
}


def fault_words(findings: Sequence[Finding], profile: Profile) -> str:
    """Findings of one code in a few words, such as `amount and account changed`."""
    code = findings[0].code
    if code == "digest":
        return _OF_DIGESTS.get(findings[0].cause or "", "held something else")
    nouns = list(dict.fromkeys(profile.noun(finding.slot) for finding in findings if finding.slot))
    if nouns and code in _OF_VALUES:
        return visible(
            _OF_VALUES[code].format(listed(nouns) if len(nouns) < 3 else counted(len(nouns), "value"))
        )
    return _OF_CODES.get(code) or (CODES[code].title.lower() if code in CODES else code)


def plain_value(profile: Profile, key: str, value: Value) -> str:
    """A sum in thousands, a date with its month's name, a name with a capital, an item by its own number."""
    text = profile.readable(key, value)
    if key == "item":
        return plain_item(text)
    return text[:1].upper() + text[1:] if key == profile.guide.name_slot else text


def plain_item(item: str) -> str:
    return item.partition(":")[2] or item


def short_name(source: str) -> str:
    """A file's name, with its folder where every chain's file has the same name."""
    path = PurePath(source)
    return f"{path.parent.name}/{path.name}" if path.name == "chain.json" else path.name


def with_unit(profile: Profile, key: str, values: Mapping[str, Value]) -> str:
    unit = profile.guide.slot(key).unit
    return " ".join(plain_value(profile, each, values[each]) for each in (key, unit) if each in values)
