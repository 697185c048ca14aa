"""Summaries made to order, for tests of what works on them alone."""

from inspector.workspace.summary import Summary, joined_slots

_PLAIN = Summary(
    number=0, source="logs/run.log", id="plain", outcome="done", standing="Done", tone="good", title="",
    fault="", headline="", profile="pay", time=None, messages=4, errors=0, findings=(), slots="", item=None, tags={},
    agents=("scheduler", "payer"), lines=(), hops=((100, None, 4, 400),), refusals=(0, 0), words="",
    waiting=False,
)  # fmt: skip


def summary(id="plain", values=None, **fields):
    made = _PLAIN._replace(id=id, slots=joined_slots(values or {}), item=(values or {}).get("item"), **fields)
    return made._replace(words=f"{made.words}\n{made.title}\n{id}".casefold())
