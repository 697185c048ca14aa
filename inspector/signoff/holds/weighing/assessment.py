"""Whether a hold's values are right: every one matches, some differ, or there is no telling."""

from dataclasses import dataclass, replace

from inspector.audit.model import Chain, Hop
from inspector.audit.roles import roles_of
from inspector.audit.verdict import doubts
from inspector.protocol.finding import Finding, listed
from inspector.signoff.holds.causes import in_reviewers_words
from inspector.signoff.holds.weighing.barriers import BooksView
from inspector.signoff.holds.weighing.elsewhere import Elsewhere
from inspector.signoff.ledger.entries import Level
from inspector.signoff.lines.held import is_repeated
from inspector.values.characters import visible
from inspector.views.palette import FAULTY, NEEDS_READING, Shade, shade_of

HEADINGS: dict[Level, str] = {
    "match": "Every value matches",
    "unknown": "Cannot tell",
    "differ": "Values differ",
}
GRAVITY = list(HEADINGS)
_LOOKS = {"match": ("good", "check"), "unknown": ("warn", "question"), "differ": ("bad", "differs")}
_BRIEFS = {"wrong-item": "Another item", "double-act": "Done twice"}
_TOLD_ELSEWHERE = ("lost-warning", "unverified", "double-act", "orphaned", "unanswered")


@dataclass(frozen=True, slots=True)
class Assessment:
    level: Level
    brief: str  # for a list: the heading, or the first difference or gap
    sentence: str
    details: tuple[str, ...]  # each difference, then each thing that is missing
    against: str  # record, first-handover, or both
    alert: Shade | None = None  # it matches, but the audit has something else against it
    name: str = ""  # the matter in a reviewer's word, such as Voided, where there is one
    is_doubted: bool = False  # the values match, and going ahead still needs an acknowledgement
    is_wrong_act: bool = False  # a repeat or another item, which no changed value explains

    @property
    def heading(self) -> str:
        return self.name or HEADINGS[self.level]

    @property
    def is_clear(self) -> bool:
        return self.level == "match" and self.alert is None

    @property
    def look(self) -> tuple[str, str]:
        """A tone and a glyph."""
        if self.is_wrong_act or self.alert == FAULTY:
            return FAULTY.tone, "cross"
        return (self.alert.tone, "alert") if self.alert else _LOOKS[self.level]


def assess(
    chain: Chain, hop: Hop | None, books: BooksView, elsewhere: Elsewhere, ran_by: int | None
) -> Assessment:
    """The values, and then whatever is a better answer to "why not?" than they are.

    `ran_by` is an entry of the ledger that knows the act to have run.
    """
    values = _of_values(chain, hop)
    if chain.ran or chain.acts:
        return values
    found = _of_standing(chain, values, books, elsewhere, ran_by)
    if not elsewhere.asides:
        return found
    said = [aside.sentence for aside in elsewhere.asides]
    if found.level == "match" and not elsewhere.asked_in:
        said += [found.sentence] * found.is_doubted
        sentence = "The values match, but a message in plain words may bear on it."
        found = _named(found, "Read a message first", sentence, "unknown")
    return replace(found, details=(*found.details, *said))


def _of_standing(
    chain: Chain, values: Assessment, books: BooksView, elsewhere: Elsewhere, ran_by: int | None
) -> Assessment:
    if may_have_run(chain):
        return _named(
            values,
            "May have run",
            "The tool was called, and no result was logged. Check before you approve.",
            "unknown",
        )
    if elsewhere.ran_in or ran_by:
        name = (
            "Already paid" if roles_of(chain.profile, chain.baseline.get("ask")).moves_sum else "Already done"
        )
        where = (
            f"in chain {elsewhere.ran_in}" if elsewhere.ran_in else f"as entry {ran_by} of the ledger shows"
        )
        return _named(values, name, f"The same act has already run, {where}.", "differ")
    for barrier in books.barriers:
        return _named(values, barrier.name, barrier.sentence, "differ" if barrier.is_certain else "unknown")
    for key, value in books.on_file.items():
        noun, held = chain.profile.noun(key), chain.profile.readable(key, value)
        return _named(
            values,
            f"Not the {noun} on file",
            f"The {noun} on file is {held}, and only that can be used.",
            "differ",
        )
    if is_repeated(chain) or elsewhere.asked_in:
        also = f", also in chain {listed(elsewhere.asked_in)}" if elsewhere.asked_in else ""
        return _named(
            values, "Handed over twice", f"It has been handed over twice{also}. It must go ahead only once."
        )
    if elsewhere.objections:
        said = " ".join(f"“{objection}”" for objection in elsewhere.objections)
        return _named(values, "Its history is against it", f"If it ran now, the audit would say: {said}")
    return _short_of_green(chain, values, books) if values.is_clear else values


def _named(values: Assessment, name: str, sentence: str, level: Level = "match") -> Assessment:
    """`level` is the least that it deserves."""
    level = max(level, values.level, key=GRAVITY.index)
    alert = NEEDS_READING if level == "match" else None
    name, sentence = visible(name), visible(sentence)
    details = tuple(detail for detail in values.details if detail != sentence)
    return Assessment(level, name, sentence, details, values.against, alert, name, is_doubted=True)


def _short_of_green(chain: Chain, matching: Assessment, books: BooksView) -> Assessment:
    """The agents agree with each other, on what only they have said or a check has refused."""
    if books.is_account_unchecked:
        noun = chain.profile.noun(roles_of(chain.profile, chain.baseline.get("ask")).account)
        name, detail = (
            f"{noun.capitalize()} not checked",
            f"No book gives the {noun}. Load the master list to check it.",
        )
    elif chain.is_act and not chain.from_record:
        name, detail = "Matches first handover", ""
    elif any(cause.message.role == "refusal" for cause in chain.causes):
        name, detail = "Matches, but was refused", ""
    else:
        return matching
    return replace(
        matching, brief=name, name=name, details=tuple(filter(None, [detail])), alert=NEEDS_READING
    )


def needing_callback(assessment: Assessment) -> Assessment:
    if assessment.level != "match":
        return assessment
    name = "Needs your call-back"
    sentence = "The agents agree on the new account, but only your own call-back can show that it is genuine."
    details = (assessment.sentence, *assessment.details) if assessment.is_doubted else assessment.details
    alert = assessment.alert or NEEDS_READING
    return replace(assessment, brief=name, name=name, sentence=sentence, details=details, alert=alert)


def may_have_run(chain: Chain) -> bool:
    return any(finding.code == "call-result" for finding in doubts(chain))


def _of_values(chain: Chain, hop: Hop | None) -> Assessment:
    differences = differences_of(chain, hop)
    gaps = _gaps(chain, hop)
    others = [key for key in _business(chain) if key not in chain.from_record]
    against = "first-handover" if not chain.from_record else "both" if others else "record"
    details = tuple(dict.fromkeys([*(in_reviewers_words(chain, finding) for finding in differences), *gaps]))
    if differences or chain.outcome == "wrong":
        brief = _brief(chain, differences[0]) if differences else HEADINGS["differ"]
        is_wrong_act = bool(differences) and differences[0].code in _BRIEFS
        return Assessment("differ", brief, "Values differ.", details, against, is_wrong_act=is_wrong_act)
    if gaps:
        lost = any(finding.code == "lost-warning" for finding in chain.findings)
        brief = "A warning was lost" if lost else HEADINGS["unknown"]
        return Assessment("unknown", brief, "Cannot tell whether it is right.", details, against)
    if against == "first-handover":
        brief = "Matches first handover"
        sentence = "Every value matches the first handover only. No approval was found to check that against."
    elif against == "both":
        nouns = listed(chain.profile.noun(key) for key in others)
        acted = chain.profile.exec_slots(chain.baseline.get("ask"))
        brief = HEADINGS["match"] if acted and set(acted).isdisjoint(others) else "Matches the books"
        sentence = f"Every value matches. The approval does not give the {nouns}, "
        sentence += "so there the match is only with the first handover."
    else:
        brief, sentence = HEADINGS["match"], "Every value matches the approval."
    matching = Assessment("match", brief, visible(sentence), (), against)
    if chain.harm or cautions(chain):
        brief = "No authority" if chain.harm == "unauthorised" else "Matches, but at fault"
        return replace(matching, brief=brief, name=brief, alert=shade_of(chain), is_doubted=not chain.ran)
    if to_read := tuple(in_reviewers_words(chain, finding) for finding in doubts(chain)):
        brief = "Matches, but needs reading"
        return replace(
            matching,
            brief=brief,
            name=brief,
            details=to_read,
            alert=NEEDS_READING,
            is_doubted=not chain.ran,
        )
    return matching


def cautions(chain: Chain) -> list[str]:
    """Skipped safeguards. They change no value, but a reviewer should know before signing."""
    skipped = (f for f in chain.findings if f.kind == "control" and f.severity == "error" and not f.corrected)
    return list(dict.fromkeys(in_reviewers_words(chain, f) for f in skipped if f.code not in _TOLD_ELSEWHERE))


def _business(chain: Chain) -> list[str]:
    """The values that matter: those that an act is done with or rests on, or else all but the item and the ask."""
    ask = chain.baseline.get("ask")
    slots = *chain.profile.exec_slots(ask), *chain.profile.guide.ask(ask).facts
    return [key for key in chain.baseline if key in slots or (not slots and key not in ("item", "ask"))]


def _is_doubt(chain: Chain, finding: Finding) -> bool:
    """Whether it leaves a value in doubt without showing it wrong. A lost warning often quotes a rival."""
    if finding.code == "tail-conflict":
        return any(other.code == "lost-warning" and other.hop == finding.hop for other in chain.findings)
    return finding.code in ("lost-warning", "unverified")


def differences_of(chain: Chain, hop: Hop | None) -> list[Finding]:
    """The audit's faults of value that a reviewer must weigh.

    At the hop that stopped, that includes an earlier try, unless a re-issue has corrected it to the record's value.
    """
    at_stop = {message.at for message in hop.messages} if hop else set()
    settled = {f.slot for f in chain.findings if f.code == "correction" and f.at in at_stop}

    def counts(finding: Finding) -> bool:
        if finding.kind != "value" or finding.severity == "note" or _is_doubt(chain, finding):
            return finding.code == "double-act"  # once was approved
        return not finding.corrected or (finding.at in at_stop and finding.slot not in settled)

    return list(filter(counts, chain.findings))


def _brief(chain: Chain, finding: Finding) -> str:
    if finding.code in _BRIEFS:
        return _BRIEFS[finding.code]
    if finding.slot is None or finding.code == "digest":
        return HEADINGS["differ"]
    state = {"dropped": "missing", "added": "added"}.get(finding.code, "differs")
    return visible(f"{chain.profile.label(finding.slot)} {state}")


def _gaps(chain: Chain, hop: Hop | None) -> list[str]:
    profile = chain.profile
    open_ = [f for f in chain.findings if f.severity != "note" and _is_doubt(chain, f) and not f.corrected]
    gaps = [in_reviewers_words(chain, finding) for finding in open_]
    if hop is None:
        return [*gaps, "No handover here describes what is asked, so there are no values to compare."]
    path = [message for each in hop.upstream() for message in each.issues]
    gaps += [
        f"Nothing could be compared in the message on {chain.where(message, chain.messages[0])}."
        for message in path
        if not message.checked
    ]
    if chain.record:
        gaps += [
            f"The approval's {profile.noun(key)} cannot be read: {reason}"
            for key, reason in chain.record.unreadable.items()
        ]
    told = {finding.slot for finding in open_}
    unverified = [key for key, state in chain.execution.items() if state == "unverified" and key not in told]
    if unverified:
        gaps.append(f"It ran, and nothing confirms its {listed(map(profile.noun, unverified))}.")
    elif not chain.ran:
        gaps += _looked_up(chain, hop, told)
    if not chain.from_record and len(path) < 2 and not (hop.readbacks or hop.parent or chain.ran):
        gaps.append("There is only the first handover: no approval, readback or forward to compare it with.")
    return [visible(gap) for gap in gaps]


def _looked_up(chain: Chain, hop: Hop, told: set[str | None]) -> list[str]:
    """Values that the receiver would act with, which no handover, approval or master gives."""
    standings = hop.readbacks[-1].standings if hop.readbacks else {}
    return [
        f"The receiver looked up the {chain.profile.noun(key)} itself, and nothing confirms it."
        for key, standing in standings.items()
        if standing != "ok" and key not in chain.baseline and key not in told
    ]
