"""Bank accounts: IBANs, accounts in parts, and an account given only by its last digits."""

import re

_IBAN = re.compile(
    r"[A-Z]{2}\d\d(?:[A-Z\d]{11,30}\b|(?:[ -]{1,4}(?=[A-Z]{0,3}\d|[A-Z]{4} \d)[A-Z\d]{1,14}\b){2,9})", re.I
)
_LENGTHS = {
    country: int(length)
    for length, countries in re.findall(
        r"(\d\d) ([A-Z ]+)",
        "15 NO 16 BE 18 DK FI NL 19 SI 20 AT EE LT LU 21 CH HR LI LV 22 BG DE GB IE 23 AE IL 24 CZ ES RO SA SE SK "
        "25 PT 26 IS TR 27 FR GR IT MC 28 CY HU PL 31 MT",
    )
    for country in countries.split()
}
_WHOLE = re.compile(r"\b(?:[A-Z]{2}\d\d[A-Z\d]{11,30}|\d\d-\d\d-\d\d[ /]{1,3}\d{8})\b")
MORE = "…"  # stands for the digits that were not given


def iban_at(text: str, at: int) -> str | None:
    """The IBAN that starts there, as written. Its country's length tells it from a number that follows."""
    found = _IBAN.match(text, at)
    if found is None:
        return None
    length = _LENGTHS.get(found[0][:2].upper())
    for group in re.finditer(r"\w+", found[0]):
        if len(compact(found[0][: group.end()])) == length:
            return found[0][: group.end()]
    return found[0] if len(compact(found[0])) >= 15 else None


def only_account_in(text: str, but: str = "") -> str:
    """The one IBAN, or sort code and account number, that a text holds besides `but`. Otherwise ""."""
    found = {compact(each) for each in _WHOLE.findall(text)}
    found = {each for each in found if each.isdigit() or len(each) == _LENGTHS.get(each[:2])}
    others = [each for each in found if not (but and each.endswith(compact(but)[-8:]))]
    return others[0] if len(others) == 1 else ""


def compact(account: str) -> str:
    return re.sub(r"[\W_]", "", account).upper()


def same_account(one: str, other: str) -> bool:
    """However they are spaced. An IBAN ends with the bank code and number that it stands for."""
    part, whole = (one, other) if MORE in one else (other, one)
    if MORE in part and not compact(part):
        return False
    if part.endswith(MORE):
        return compact(part) in compact(whole)
    short, long = sorted((compact(one), compact(other)), key=len)
    is_end = MORE in part or (len(short) >= 14 and short.isdigit() and long[:2].isalpha())
    return long.endswith(short) if is_end else short == long


def end_alike(one: str, other: str) -> bool:
    """The same account, if one of the two may lack its bank code."""
    return same_account(MORE + one, other) or same_account(MORE + other, one)
