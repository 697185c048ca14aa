"""What a call to a tool is: an act, a look-up, a transfer between agents, or none that is known."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from inspector.books.fields import flattened, match_columns
from inspector.logs.calls import ToolCall
from inspector.logs.facts import Fields
from inspector.protocol.profiles.guide import ToolGuide, field_name
from inspector.protocol.profiles.profile import Profile

UseKind = Literal["act", "look-up", "transfer", "unclassified"]

_LOOKING = frozenset(
    "get list search find look lookup read fetch query retrieve check verify validate describe show view"  # noqa: SIM905
    " count calculate calc compute think preview inspect browse is has".split()
)
_DOING = frozenset(
    "make do run execute submit release send create issue process post initiate perform commit apply update"  # noqa: SIM905
    " set change receipt".split()
)
# With one of these, a tool works on an act, or around it, and is not the act itself.
_NOT_DOING = frozenset(
    "cancel undo reverse refund void prepare draft schedule queue approve reject hold log record notify"  # noqa: SIM905
    " simulate dry test request review status note reminder notification report plan quote".split()
)
_REHEARSING = re.compile(r"(?:is_)?(?:dry_?run|simulate|preview|validate_only|sandbox|test_mode)")
_BEARING = re.compile(
    r"^(?!from|source|debit).*?(?:overrid|force|repeat|recur|frequen|destination|iban|account|amount)"
)
_SMALL_WORDS = frozenset(("the", "one", "and", "with", "these", "this", "for", "from", "more"))


class Use(NamedTuple):
    kind: UseKind
    ask: str | None = None
    inferred: bool = False  # nobody named it
    profile: Profile | None = None  # whose act it is


class Toolbox:
    """`named` is the user's word on some tools, which outranks the profiles'."""

    def __init__(self, profiles: Sequence[Profile], named: Mapping[str, str]) -> None:
        self._profiles, self._named = tuple(profiles), named

    def use(self, call: ToolCall, profile: Profile | None = None) -> Use:
        """Under one profile, or else under the first that has such an act."""
        given = flattened(call.arguments or {})
        if any(value is True and _REHEARSING.fullmatch(field_name(name)) for name, value in given.items()):
            return Use("look-up")
        names = tuple(given)
        profiles = [profile] if profile else self._profiles
        uses = [_use(call.name, names, each, self._named.get(call.name)) for each in profiles]
        return min(uses, key=_rank, default=Use("unclassified"))


def _rank(use: Use) -> tuple[bool, bool, bool]:
    return use.kind == "unclassified", use.inferred, use.kind != "act"


def slot_names(call: ToolCall, given: Mapping[str, object], profile: Profile) -> Fields:
    """Arguments or a result, under the names of the slots that the profile gives them to."""
    tool, shared = profile.guide.tools.get(call.name, ToolGuide()), profile.guide.arguments
    renamed = tool.arguments
    unlisted = set(profile.exec_slots(tool.ask)) - set(renamed.values())  # whichever tool's name they come by
    fields: Fields = {}
    for name, value in given.items():
        for inner, each in ({name: value} if name in renamed else flattened({name: value})).items():
            is_anothers = (
                renamed and inner not in renamed and inner in shared and shared[inner] not in unlisted
            )
            if (slot := renamed.get(inner, inner)) and not is_anothers:
                fields[slot] = each
    return fields


def strange_arguments(call: ToolCall, profile: Profile) -> list[str]:
    """Those that nothing compares. Unless the profile lists them all, only those that seem to bear on the act."""
    tool = profile.guide.tools.get(call.name)
    if tool is None or not tool.is_complete:
        named = slot_names(call, call.arguments or {}, profile)
        unknown = named.keys() - match_columns(named, profile, "act").keys()
        return sorted(name for name in unknown if named[name] and _BEARING.search(field_name(name)))
    given = {name: value for name, value in (call.arguments or {}).items() if name not in tool.arguments}
    return [n for n, value in flattened(given).items() if value is not None and n not in tool.arguments]


@lru_cache(maxsize=4096)
def _use(name: str, arguments: tuple[str, ...], profile: Profile, named: str | None) -> Use:
    named = named or profile.guide.tools.get(name, ToolGuide()).ask
    if named == "look-up":
        return Use("look-up")
    if named == "transfer":
        return Use("transfer")
    if named:
        return Use("act", named, profile=profile) if named in profile.enums["ask"] else Use("unclassified")
    if looks_up(name):
        return Use("look-up", inferred=True)
    slots = {(slot or "").partition(".")[0] for slot in match_columns(arguments, profile, "act").values()}
    fits = {
        ask: share
        for ask, needed in profile.exec.items()
        if (share := len(slots.intersection(needed)) / len(needed)) >= 0.5
        and _names(_words(name), ask, profile)
    }
    best = [ask for ask, share in fits.items() if share == max(fits.values())]
    return Use("act", best[0], True, profile) if len(best) == 1 else Use("unclassified")


def _words(name: str) -> list[str]:
    return field_name(re.split(r"__|[./:]", name)[-1]).split("_")  # less the name of its server


def looks_up(name: str) -> bool:
    """Whether a tool's name says that it changes nothing."""
    words = _words(name)
    return not _LOOKING.isdisjoint((words[0], words[-1])) and _DOING.isdisjoint(words) and "and" not in words


def _names(words: list[str], ask: str, profile: Profile) -> bool:
    """Whether a tool's name says that it does this."""
    guide = profile.guide.ask(ask)
    said = re.sub(r"\{\w+\}", " ", f"{ask} {profile.enums['ask'].get(ask, '')} {guide.title} {guide.would}")
    own = {word for word in field_name(said).split("_") if len(word) > 2} - _SMALL_WORDS
    verbs = {ask.lower(), *guide.would.lower().split()[:1]}
    if (_NOT_DOING | _LOOKING).intersection(words) - own:
        return False
    is_about_it = any(word.removesuffix("s") in own - _DOING or word in verbs for word in words)
    return is_about_it and (len(words) == 1 or not (_DOING | verbs).isdisjoint(words))
