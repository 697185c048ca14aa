"""Whether a debit's description may name somebody, on a statement with no column for the payee."""

import re
from collections.abc import Iterable

from inspector.values.names import name_words

_WORD = re.compile(r"[\w'’.-]+")
_COMPANY = frozenset(("ltd", "llc", "llp", "plc", "inc"))
_SHORTEST = 4  # letters; banks have countless codes that are shorter
_BANKS_OWN = re.compile(
    r"faster|pay(?:ments?|mt|able|ables)|paid|pymt|bacs|chaps|sepa|swift|wire|giro|bank|banking|transfer|trans|trnsfr|xfer"
    r"|debit|credit|direct|standing|order|che(?:que|ck)|online|internet|mobile|electronic|instant|automated"
    r"|out(?:going|ward|bound)?|sent|withdrawal|domestic|international|foreign|bills?|invoices?|ref(?:erence)?|number"
    r"|suppliers?|vendors?|accounts?|acct|batch|bulk|file|multiple|part|partial|balance|remittance"
    r"|booked|completed|posted|cleared|sammler|verzamelbetaling"
    r"|from|with|incl|including|fees?|charges?|rate|iban|notprovided|nonref|[ekm]ref|svwz|remi|trtp|benm|ustd|name"
    r"|\w*(?:ü|ue)berweisung|\w*zahlung|rechnung\w*|lastschrift|overboeking|overschrijving|betaling|factuur|virement|facture"
)


def strange_words(description: str, known: Iterable[str]) -> list[str]:
    """Those that are neither a bank's usual words nor in any of the `known` texts."""
    own = {word for text in known for word in name_words(text)}

    def is_strange(word: str) -> bool:
        return word not in own and (
            word in _COMPANY or (len(word) >= _SHORTEST and not _BANKS_OWN.fullmatch(word))
        )

    words = (word for word in dict.fromkeys(_WORD.findall(description)) if not any(map(str.isdigit, word)))
    return [word for word in words if any(map(is_strange, name_words(word)))]
