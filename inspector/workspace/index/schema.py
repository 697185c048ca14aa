"""The tables.

A chain's row never changes, but for its position. A fresh audit is a new row, and the old one is marked with the
generation in which it died, so a list that is on screen stays whole while the logs are followed.
"""

from inspector.audit.history.events import ItemAct, Notice

ALIVE = 1 << 62  # `died`, until it does


def _columns(names: tuple[str, ...]) -> str:
    return ", ".join(f'"{name}"' for name in names)


SCHEMA = f"""
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY, rank INTEGER, start REAL, shift REAL, direction INTEGER, details BLOB);
CREATE TABLE IF NOT EXISTS entries (
    key INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER, moment REAL, stretch INTEGER,
    line INTEGER, text BLOB, details BLOB);
CREATE INDEX IF NOT EXISTS entries_by_file ON entries (file);
CREATE TABLE IF NOT EXISTS spans (
    file INTEGER, checksum INTEGER, run TEXT, id TEXT, start REAL, end REAL, first REAL, content BLOB);
CREATE INDEX IF NOT EXISTS spans_by_file ON spans (file, run, id);
CREATE TABLE IF NOT EXISTS run_parts (run TEXT, file INTEGER, spans INTEGER, PRIMARY KEY (run, file)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS run_parts_by_file ON run_parts (file);

CREATE TABLE IF NOT EXISTS chains (
    born INTEGER, key INTEGER PRIMARY KEY, position INTEGER,
    source TEXT, id TEXT, title TEXT, headline TEXT, time REAL, item TEXT, ask TEXT, standing TEXT, tone TEXT,
    fault TEXT, outcome TEXT, profile TEXT, messages INTEGER, hops INTEGER, errors INTEGER,
    waiting INTEGER, verdict TEXT, cause_hop INTEGER, cause_agent TEXT,
    faults INTEGER, refused_on_form INTEGER, refused_on_value INTEGER,
    rank INTEGER, sum REAL, party TEXT, amount TEXT, item_key TEXT, evidence TEXT, died INTEGER);
CREATE INDEX IF NOT EXISTS chains_by_item ON chains (item_key);
CREATE TABLE IF NOT EXISTS findings (
    chain INTEGER, number INTEGER, code TEXT, severity TEXT, kind TEXT, agent TEXT, slot TEXT, hop INTEGER,
    place TEXT, message TEXT, PRIMARY KEY (chain, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS tags (chain INTEGER, name TEXT, value TEXT, PRIMARY KEY (chain, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS slots (chain INTEGER, name TEXT, value TEXT, PRIMARY KEY (chain, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS agents (
    chain INTEGER, name TEXT, took_part INTEGER, lines INTEGER, valid INTEGER,
    PRIMARY KEY (chain, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS hops (
    chain INTEGER, number INTEGER, characters INTEGER, tokens INTEGER, messages INTEGER, traffic INTEGER,
    PRIMARY KEY (chain, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS labels (slot TEXT, label TEXT, role TEXT, PRIMARY KEY (slot, label, role)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS words (chain INTEGER PRIMARY KEY, words TEXT);
CREATE TABLE IF NOT EXISTS works (chain INTEGER PRIMARY KEY, work BLOB);
CREATE TABLE IF NOT EXISTS controls (chain INTEGER PRIMARY KEY, counts TEXT);
CREATE TABLE IF NOT EXISTS conventions (
    chain INTEGER, agent TEXT, code TEXT, due INTEGER, broken INTEGER, tokens INTEGER,
    PRIMARY KEY (chain, agent, code)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS documents (chain INTEGER PRIMARY KEY, json TEXT);

CREATE TABLE IF NOT EXISTS plans (
    chain INTEGER PRIMARY KEY, id TEXT, position INTEGER, entries TEXT, copies TEXT, remarks TEXT,
    alone INTEGER, facts INTEGER, clock REAL, told TEXT,
    trial INTEGER, awaits_clock INTEGER, cites INTEGER, digests TEXT, unexplained TEXT, tool_acts TEXT);
CREATE TABLE IF NOT EXISTS acts (chain INTEGER PRIMARY KEY, {_columns(ItemAct._fields)});
CREATE TABLE IF NOT EXISTS notices (
    chain INTEGER, number INTEGER, {_columns(Notice._fields)}, PRIMARY KEY (chain, number)) WITHOUT ROWID;

CREATE TEMP TABLE threads (
    position INTEGER PRIMARY KEY, id TEXT, entries TEXT, copies TEXT, remarks TEXT, first INTEGER,
    conversation INTEGER, family INTEGER, named INTEGER, facts INTEGER,
    alone INTEGER DEFAULT 0, clock REAL);
CREATE TEMP TABLE ids (id TEXT, moment REAL, key INTEGER, PRIMARY KEY (id, moment, key)) WITHOUT ROWID;
CREATE TEMP TABLE uses (cue INTEGER, sighting INTEGER);
CREATE TEMP TABLE last_uses (sighting INTEGER, cue INTEGER, PRIMARY KEY (sighting, cue)) WITHOUT ROWID;
"""

OF_LISTED_CHAINS = (
    "findings",
    "tags",
    "slots",
    "agents",
    "hops",
    "words",
    "documents",
    "works",
    "controls",
    "conventions",
)
OF_LIVING_CHAINS = ("plans", "acts", "notices")
