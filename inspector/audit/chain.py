"""Auditing one chain: a pure function of its bundle and the setting."""

from collections.abc import Iterable

from inspector.audit.conclude import conclude
from inspector.audit.history.telling import ROUNDS, tell
from inspector.audit.model import UNTOLD, Bundle, Chain, Remark
from inspector.audit.rebuild.acts import add_tool_acts, find_runs
from inspector.audit.rebuild.baseline import set_baseline
from inspector.audit.rebuild.citations import find_quotes
from inspector.audit.rebuild.comparing import Comparer
from inspector.audit.rebuild.endings import set_states
from inspector.audit.rebuild.linking import Linker
from inspector.audit.rebuild.reading import chain_profile, read_messages
from inspector.audit.rebuild.standings import set_standings
from inspector.audit.rebuild.stream.memory import bundles_of
from inspector.audit.rules import apply_rules
from inspector.audit.rules.demands import assumed_version
from inspector.audit.rules.rule import Facts
from inspector.audit.setting import Setting
from inspector.logs.entry import Entry
from inspector.protocol.parser import parse
from inspector.protocol.profiles.profile import Profile


def audit_chain(bundle: Bundle, setting: Setting) -> Chain:
    """Under the version of its profile that was in force when it began."""
    profile = chain_profile(bundle.entries, setting)
    if len(profile.standing_versions) == 1:
        return _audit(bundle, setting, profile)
    began = next((entry.time for entry in bundle.entries if entry.time is not None), setting.as_of)
    if began is None and not setting.is_present:
        return _best_fit(bundle, setting, profile)
    return _audit(bundle, setting, profile.version_at(began))


def _best_fit(bundle: Bundle, setting: Setting, profile: Profile) -> Chain:
    """Of equals the oldest, so that a new version never moves a chain which it fits no better."""
    tried = [_audit(bundle, setting, version) for version in profile.standing_versions]
    best = min(tried, key=_misfit)
    known = {(finding.code, finding.slot, finding.at) for finding in best.findings}
    for rival in reversed(tried):
        spared = [f for f in rival.findings if f.severity == "error" and (f.code, f.slot, f.at) not in known]
        if spared and (rival is tried[-1] or _strangeness(rival) <= _strangeness(best)):
            return _audit(bundle, setting, best.profile, assumed_version(best, rival, spared[0]))
    return best


def _strangeness(chain: Chain) -> int:
    """Words that a version does not know show that the log was written under another."""
    return sum(f.code in ("syntax", "unknown-key", "unknown-agent", "digest") for f in chain.findings)


def _misfit(chain: Chain) -> tuple[int, int]:
    severities = [finding.severity for finding in chain.findings]
    return severities.count("error"), severities.count("warning")


def _audit(bundle: Bundle, setting: Setting, profile: Profile, *remarks: Remark) -> Chain:
    chain = _read(bundle, setting, profile)
    comparer = Comparer(chain, setting.books)
    Linker(chain, setting).link()
    set_baseline(chain, bundle, comparer)
    set_standings(chain, comparer)
    add_tool_acts(chain, bundle, comparer)
    find_runs(chain, bundle, comparer)
    set_states(chain)
    if chain.profile.guide.citation:
        find_quotes(chain, setting.documents)
    remarks += (*bundle.remarks, *bundle.told.remarks)
    chain.findings = apply_rules(chain, Facts(comparer, bundle.facts, remarks, setting.lines_are_record))
    conclude(chain, bundle)
    return chain


def _read(bundle: Bundle, setting: Setting, profile: Profile) -> Chain:
    chain = Chain(bundle.id, bundle.source, profile, read_messages(bundle.entries, profile, setting))
    chain.tags, chain.backwards = dict(bundle.facts.tags), bundle.backwards
    chain.clock = bundle.clock if setting.as_of is None else setting.as_of
    chain.elsewhere = [parse(text, profile) for text in bundle.told.elsewhere]
    chain.told, chain.has_tool_log = bundle.told, bundle.facts.tool_acts is not None
    return chain


def audit_entries(entries: Iterable[Entry], setting: Setting, source: str = "text") -> list[Chain]:
    """Audit a conversation in memory, as a log that held just these entries would be."""
    bundles = bundles_of(list(entries), setting, source)
    chains = [audit_chain(bundle, setting) for bundle in bundles]
    for _ in range(ROUNDS):
        told = tell(chains)
        changed = [at for at, bundle in enumerate(bundles) if bundle.told != told.get(at, UNTOLD)]
        if not changed:
            break
        for at in changed:
            bundles[at].told = told.get(at, UNTOLD)
            chains[at] = audit_chain(bundles[at], setting)
    return chains
