import json

from inspector.folders import profile_folder
from tests.transcripts import transcript
from ui.compose.question import Question
from ui.profiles.tools import ToolDialog

WIRE = {"who": "larkwood", "bill": "LW-4410", "quid": "1820.50"}


def test_an_unclassified_call_is_named_and_remembered(window, idle, tmp_path):
    (tmp_path / "bills.csv").write_text("Invoice,Supplier,Amount\nLW-4410,Larkwood,1280.50\n")
    window.session.reload(records=(tmp_path / "bills.csv",))
    window.session.open([transcript(tmp_path / "run.json", ("zap", WIRE, {"ok": True}))])
    idle()
    screen = window.screens["chains"]
    assert screen.summary.verdict == "needs-reading"
    screen.detail.name_tool()
    dialog = window.findChild(ToolDialog)
    dialog.profile.setCurrentText("pay")
    for argument, slot in {"who": "sup", "bill": "item", "quid": "amt"}.items():
        dialog.slots[argument].setCurrentIndex(dialog.slots[argument].findData(slot))
    dialog._remember()
    idle()
    assert [(f.code, f.slot) for f in window.session.summaries[0].findings if f.severity == "error"] == [
        ("wrong-act", "amt")
    ]
    assert (
        json.loads((profile_folder() / "pay.json").read_text())["inspector"]["tools"]["zap"]["ask"] == "PAY"
    )


def test_a_profile_is_drafted_from_the_open_logs(window, idle, tmp_path):
    window.session.open(
        [transcript(tmp_path / "run.json", ("refund_order", {"order_id": "A-1", "amount": "5.00"}, {}))]
    )
    idle()
    window.table.run("draft-profile")
    idle()
    question = window.findChild(Question)
    assert question.entries["acts"].text() == "refund_order"
    question.entries["name"].setText("shop")
    question.accept()
    screen = window.screens["profiles"]
    assert (screen.draft.name, screen.checkup.lints) == ("shop", [])
    screen.files.save()
    idle()
    assert [(s.profile, s.ask) for s in window.session.summaries] == [("shop", "REFUND_ORDER")]
