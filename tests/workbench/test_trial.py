import copy

from inspector.protocol.profiles.catalog import build_profile
from inspector.workbench.profiles.trial import try_profile
from inspector.workbench.rehearsal.logbook import write_rehearsal
from inspector.workspace.workspace import Workspace
from tests.scripted import load

HEAD = "RW1 HO desk-{0} p=pay from=desk to=payer item=inv:{0} ask=RECON "
TAILS = ["cur=USD", "cur=CHF fee=1.50", "cur=CHF fee=2.00", "cur=GBP keep=clerk"]


def tried(profile, stands_for=None):
    texts = [
        *(HEAD.format(n) + tail for n, tail in enumerate(TAILS, 1)),
        "RW1 HO a-1 from=a to=b item=x:1 ask=FIX",
    ]
    with Workspace.from_text("\n".join(texts)) as workspace:
        workspace.load()
        return try_profile(profile, workspace, stands_for)


def test_a_trial_lists_the_chains_that_would_be_judged_otherwise(pay):
    document = copy.deepcopy(pay.document)
    document["enums"]["cur"] = {"GBP": "", "CHF": "", "EUR": ""}
    trial = tried(build_profile(document))
    items = {way: [change.edited.item for change in found] for way, found in trial.changed.items()}
    assert items == {"faulty": ["inv:1"], "cleared": ["inv:2", "inv:3"], "otherwise": []}
    assert (trial.chains, trial.faulty, trial.blamed) == (4, (2, 1), {"desk": 1})
    assert [code for enum, code in trial.unused_codes if enum == "cur"] == ["EUR"]
    assert set(pay.own_slots) - set(trial.unused_slots) == {"cur"}


def test_a_change_that_breaks_no_line_is_counted_as_the_audit_would_count_it(pay, tmp_path):
    write_rehearsal(pay, log := tmp_path / "run.log", 30)
    document = copy.deepcopy(pay.document)
    for keys in (document["exec"][ask] for ask in pay.exec):
        keys.append("n")
    with load(log) as workspace:
        trial = try_profile(build_profile(document), workspace)
    assert trial.faulty == (6, 30)
    assert trial.headline.endswith("Faulty chains would go from 6 to 30.")


def test_what_agents_invent_can_be_adopted(pay):
    inventions = tried(pay).inventions
    assert {(each.kind, each.name, each.uses) for each in inventions} == {
        ("slot", "fee", 2), ("code", "CHF", 2), ("agent", "clerk", 1),
    }  # fmt: skip
    document = copy.deepcopy(pay.document)
    for invention in inventions:
        invention.adopt(document)
    adopted = build_profile(document)
    trial = tried(adopted)
    assert (adopted.type_of("fee"), trial.inventions, trial.faulty) == ("money", [], (2, 0))


def test_a_copy_is_tried_on_the_chains_of_its_original(pay):
    profile = build_profile({**pay.document, "profile": "pay2"})
    assert (tried(profile).chains, tried(profile, "pay").chains) == (0, 4)
