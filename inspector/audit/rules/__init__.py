"""The rules of one chain. A new rule goes in the file of its subject, with its codes, and in `RULES`."""

from inspector.audit.model import Chain
from inspector.audit.rules import (
    acts,
    authority,
    books,
    calls,
    cautions,
    citations,
    claims,
    closing,
    conventions,
    demands,
    forwards,
    lines,
    links,
    prose,
    readbacks,
)
from inspector.audit.rules.rule import Code, Facts, Rule
from inspector.protocol.finding import Finding

RULES: list[Rule] = [
    links.check_links,
    links.pass_on_remarks,
    readbacks.check_readbacks,
    prose.check_prose,
    prose.check_asides,
    forwards.check_forwards,
    books.check_record_found,
    books.check_books_used,
    books.check_first_handover,
    books.check_look_ups,
    books.check_party_known,
    lines.check_lines,
    cautions.check_cautions,
    demands.check_needs,
    demands.check_limits,
    demands.check_stops,
    calls.check_calls,
    calls.check_intents,
    acts.check_runs,
    acts.check_reports,
    acts.check_doubles,
    claims.check_claims,
    claims.check_attempts,
    claims.check_retry,
    claims.check_planted,
    authority.check_authority,
    authority.check_statements,
    closing.check_closing,
    closing.check_questions,
    citations.check_citations,
    conventions.check_conventions,
]
_FILES = (
    links,
    readbacks,
    prose,
    forwards,
    books,
    lines,
    cautions,
    demands,
    calls,
    acts,
    claims,
    authority,
    closing,
    citations,
    conventions,
)
RULE_CODES: dict[str, Code] = {name: code for file in _FILES for name, code in file.CODES.items()}
_FILE_OF = {name: at for at, file in enumerate(_FILES) for name in file.CODES}


def apply_rules(chain: Chain, facts: Facts) -> list[Finding]:
    """Every finding, in an order that owes nothing to the order of the rules."""
    found = [(rule.__name__, finding) for rule in RULES for finding in rule(chain, facts)]
    found.sort(key=lambda named: (_FILE_OF.get(named[1].code, len(_FILES)), named[0]))
    return [finding for _, finding in found]
