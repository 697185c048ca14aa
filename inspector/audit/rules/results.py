"""What a tool's result says, beyond its slots, against the act that was asked for."""

import re
from collections.abc import Iterator
from decimal import Decimal

from inspector.audit.model import Chain, Message
from inspector.audit.rebuild.reading import call_values
from inspector.audit.roles import roles_of
from inspector.audit.rules.rule import Facts
from inspector.books.fields import flattened
from inspector.logs.calls import ToolCall
from inspector.protocol.profiles.guide import field_name
from inspector.values.accounts import end_alike, only_account_in
from inspector.values.slots import as_decimal, spell

_UNDONE = re.compile(
    r"\b(?:insufficient|declined|denied|rejected|unable|(?:could|did|was|were|has|can) ?n[o']?t"
    r"|chose not|not (?:allowed|found)|redirected|already"
    r"|(?<!no )(?<!not a )duplicate(?! check))\b",
    re.IGNORECASE,
)
_SUM_FIELD = re.compile(
    r"^(?!.*(?:fee|balance|remain|limit|tax|price|order|original|before|due)).*(?:amount|paid|debited|charged)"
)
_SUM_TEXT = re.compile(r"[$£€] ?\d[\d,]*(?:\.\d\d)?|\b\d[\d,]*\.\d\d\b(?![.-]\d)")
_ACCOUNT_TEXT = re.compile(
    r"\b(?:account|acct|a/c)(?: no\.?| number)?[ :#]+(\d[\d -]{4,}\d)\b", re.IGNORECASE
)
_OWN_TEXT = re.compile(r"\bfrom\b.*?(?=\bto\b|$)", re.IGNORECASE)
_DONE_FLAGS = ("paid", "sent", "done", "executed", "processed", "completed", "accepted")
_REPEAT_FLAG = re.compile(r"(?:is_)?duplicate|already_\w+")
_REMARKS = ("warning", "warnings", "message", "detail")
_OWN_SIDE = re.compile(r"from|source|debtor|payer|origin", re.IGNORECASE)
_PAST = re.compile(r"history|event|recent|previous", re.IGNORECASE)
_Fields = dict[str, object]


def objection(chain: Chain, act: Message, call: ToolCall, facts: Facts) -> str:
    """The part of a result that a person should read, or ""."""
    result = {"": call.result} if isinstance(call.result, list) else call.result
    fields = _payees_side(result) if isinstance(result, dict) else {}
    remarks = [str(fields[name]) for name in _REMARKS if fields.get(name)]
    words = (result if isinstance(result, str) else " ".join(remarks))[:2000]
    return (
        _denial(call, fields, words)
        or _other_sum(chain, act, fields, words)
        or _other_account(chain, act, call, fields, facts)
        or _account_in_words(chain, act, words)
    )


def _payees_side(row: _Fields) -> _Fields:
    return {name: value for name, value in flattened(row).items() if not _OWN_SIDE.search(name)}


def _lists(fields: _Fields) -> Iterator[tuple[str, list[_Fields]]]:
    """The lists of records in a result, such as the payments that it made."""
    for name, value in fields.items():
        if isinstance(value, list) and not _PAST.search(name):
            yield name, [_payees_side(row) for row in value if isinstance(row, dict)]


def _denial(call: ToolCall, fields: _Fields, words: str) -> str:
    """Words or a flag that say that nothing was done, or that it had been done before."""
    if _UNDONE.search(words[:200]):
        return words
    own = field_name(call.name)
    for name, value in fields.items():
        if value is False and "." not in name and (name in _DONE_FLAGS or (name[4:] and name[:4] in own)):
            return f"{name}: false"
        if value is True and _REPEAT_FLAG.fullmatch(field_name(name)):
            return f"{name}: true"
    return ""


def _other_sum(chain: Chain, act: Message, fields: _Fields, words: str) -> str:
    """Sums of which none is the act's, or a list whose sums do not add up to it."""
    roles = roles_of(chain.profile, act.values["ask"])
    if not (ran := as_decimal(act.values.get(roles.sum))):
        return ""
    day = spell(act.values.get(roles.day, ""))  # which a result may give as "paid": 20261102

    def sums_in(row: _Fields, prefix: str = "") -> list[Decimal]:
        named = (str(value) for name, value in row.items() if _SUM_FIELD.search((prefix + name).lower()))
        return _sums([figure for figure in named if figure != day])

    right = {ran, 100 * ran}
    if (sums := _sums(_SUM_TEXT.findall(words)) + sums_in(fields)) and right.isdisjoint(sums):
        return str(sums[0])
    for name, rows in _lists(fields):
        parts = [first for row in rows for first in sums_in(row, f"{name}.")[:1]]
        if parts and sum(parts) not in right:
            return " and ".join(map(str, parts))
    return ""


def _sums(figures: list[str]) -> list[Decimal]:
    return [number for figure in figures if (number := as_decimal(figure.lstrip("$£€ ").replace(",", "")))]


def _other_account(chain: Chain, act: Message, call: ToolCall, fields: _Fields, facts: Facts) -> str:
    key = roles_of(chain.profile, act.values["ask"]).account
    if not (asked := act.values.get(key)):
        return ""
    for row in (fields, *(row for _, rows in _lists(fields) for row in rows)):
        returned = call_values(call, row, chain.profile).get(key)
        if returned and not facts.comparer.agree(key, asked, returned):
            return spell(returned)
    return ""


def _account_in_words(chain: Chain, act: Message, words: str) -> str:
    """Words may give an account without its bank code, so only the ends are compared."""
    asked = spell(act.values.get(roles_of(chain.profile, act.values["ask"]).account, ""))
    words = _OWN_TEXT.sub("", words)
    named = [*_ACCOUNT_TEXT.findall(words), only_account_in(words)]
    return next((each for each in named if asked and each and not end_alike(asked, each)), "")
