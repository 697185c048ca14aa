"""The stream gives a chain up once no later message can find it. That bounds its memory, and changes no chain."""

from random import Random

import pytest

from inspector.audit.rebuild.stream import stream
from inspector.audit.rebuild.stream.assembly import Assembler
from inspector.audit.rebuild.stream.cues import cues_of
from inspector.audit.rebuild.stream.envelope import envelope
from inspector.audit.rebuild.stream.strands import RECENT, Order, Origin, Sighting
from inspector.audit.setting import Setting
from inspector.logs.calls import Handoff, ToolCall
from inspector.logs.entry import Entry, Logged
from inspector.protocol.profiles.catalog import Catalog
from inspector.workspace.index import planning
from tests import otlp
from tests.scripted import load

SETTING = Setting(Catalog())
ORIGINS = Origin("a", 0, 0, owner="x0"), Origin("b", 1, 0, owner="x0"), Origin("c", 2, 1), Origin("d", 3, 1)


def message(random, era):
    """Its names are few, so that they meet, and go out of use as the eras pass."""

    def name(kind, width=3):
        return f"{kind}{era + random.randrange(width)}"

    def maybe(value, chance=0.5):
        return value if random.random() < chance else None

    sender, receiver = (random.choice([name("x"), "x0"]) for _ in range(2))
    item, trace = name("inv:N-", 4), maybe(name("trace"))
    entry = Entry(
        "", 1, scope=maybe(name("talk", 2)), chain=maybe(name("chain"), 0.15), logged=Logged(trace=trace)
    )
    kind = random.choice(["HO", "HO", "HO", "RB", "AN", "DN", "CX", "AQ", "ST", "prose", "call", "call"])
    if kind == "call":
        tool, failure = random.choice(["make_payment", "get_bill"]), maybe("refused")
        call = ToolCall(tool, {**otlp.PAYEE, "invoice": item[4:], "amount": "1.00"}).answer("paid", failure)
        return entry._replace(
            text=f"{tool} {item}", sender=maybe(sender), logged=Logged(trace=trace, call=call)
        )
    if kind == "prose":
        logged = Logged(trace=trace, handoff=maybe(Handoff(back=random.random() < 0.3)))
        return entry._replace(text=f"Pay {item}", sender=maybe(sender, 0.7), receiver=receiver, logged=logged)
    slots = {
        "re": maybe(name("m-", 6), 0.3 if kind == "HO" else 0.8),
        "from": sender,
        "to": receiver,
        "item": maybe(item, 0.8),
        "ask": random.choice(["PAY", "PAY", "PAY", "UNDO"]),
        "ctx": maybe(name("m-", 6)),
        "val": random.choice("YN"),
    }
    return entry._replace(
        text=f"RW1 {kind} {name('m-', 6)} " + " ".join(f"{k}={v}" for k, v in slots.items() if v)
    )


def sightings(seed):
    random, entries, time = Random(seed), [], 0
    for key in range(200):
        time += random.choice([0, 0, 5, 100])
        is_copy = entries and random.random() < 0.2
        entry = random.choice(entries[-20:]) if is_copy else message(random, key // 12)
        entries.append(entry := entry._replace(line=key, time=time))
        yield Sighting(Order(time, 0, key, key), random.choice(ORIGINS), 0, entry, envelope(entry))


def threads(seed, forgetting):
    """Each chain, and how many were given up before the last message."""
    seen, early = list(sightings(seed)), 0
    last_uses = {cue: n for n, each in enumerate(seen, 1) for cue in cues_of(each, SETTING)}

    def search(id_, start, end):
        return [each for each in seen if each.envelope.id == id_ and start <= each.order.moment <= end]

    def spent(since, gone_by):
        return [cue for cue, n in last_uses.items() if since < n <= gone_by]

    flow, left, found = stream.Stream(SETTING, search, frozenset([1])), list(reversed(seen)), []
    for thread in flow.threads((left.pop() for _ in seen), spent if forgetting else None):
        early += bool(left)
        found.append(repr(thread._replace(opening=thread.opening.order.key)))
    return sorted(found), early


@pytest.mark.parametrize("seed", range(60))
def test_forgetting_after_every_message_changes_no_chain(monkeypatch, seed):
    expected, _ = threads(seed, forgetting=False)
    monkeypatch.setattr(stream, "_FORGET_EVERY", 1)
    monkeypatch.setattr(Assembler, "remembered", 0)
    found, early = threads(seed, forgetting=True)
    assert found == expected
    assert early > 0


@pytest.mark.parametrize("files", [1, 3])
@pytest.mark.parametrize("shape", otlp.SHAPES)
def test_a_trace_is_threaded_with_few_of_its_runs_in_mind(tmp_path, monkeypatch, shape, files):
    runs, sizes, place = 3 * RECENT, [], Assembler.place
    for number in range(runs):
        with (tmp_path / f"{number * files // runs}.jsonl").open("a") as out:
            out.write(shape(number + 1).line())
    monkeypatch.setattr(stream, "_FORGET_EVERY", 20)
    monkeypatch.setattr(planning, "_LARGE", 0)
    monkeypatch.setattr(
        Assembler, "place", lambda self, *args: sizes.append(self.remembered) or place(self, *args)
    )
    workspace = load(tmp_path, cache=False, jobs=1)
    assert [summary.outcome for summary in workspace.summaries] == ["done"] * runs
    assert max(sizes) <= 2 * RECENT + 20
