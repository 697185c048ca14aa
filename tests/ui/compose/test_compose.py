import json

import pytest
from PySide6.QtCore import Qt

from inspector.protocol.profiles.catalog import build_profile
from inspector.protocol.twin import digest
from inspector.workbench.compose.drafts import Draft
from tests.refunds import V1, refund
from ui.compose.question import Question
from ui.compose.screen import ComposeScreen
from ui.profiles.watcher import ProfileWatcher

VALUES = "item=svc:api ask=DEPLOY env=PROD ver=v2"
HO = f"RW1 HO release-1 p=deploy from=release to=operator rb=exec {VALUES}"
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def compose(window, idle):
    window.show_screen("compose")
    idle()
    return window.screens["compose"]


def retype(qtbot, entry, text):
    entry.setFocus()
    entry.selectAll()
    qtbot.keyClicks(entry, text)


def test_a_line_is_checked_as_it_is_typed(qtbot, compose):
    qtbot.keyClicks(compose.editor, HO.replace("PROD", "PORD"))
    assert compose.editor.underlined() == ["PORD"]
    assert compose.headline.text() == "Line 1 has a fault"
    assert "not one of the env codes" in compose.remarks.rows[0].message.text()
    assert compose.figures.text() == "No digest until the line is valid  ·  token count not available"

    qtbot.mouseClick(compose.remarks.rows[0].buttons[0], Qt.MouseButton.LeftButton)
    assert (compose.editor.text(), compose.editor.underlined()) == (HO, [])
    assert digest(compose.lines[0].line) in compose.figures.text()
    assert compose.english.text().startswith("release hands svc:api to operator")
    compose.editor.undo()
    assert compose.editor.underlined() == ["PORD"]


def test_the_token_count_is_live(qtbot, vocabularies, compose):
    qtbot.keyClicks(compose.editor, "RW1 HO")
    assert "3 tokens" in compose.figures.text()


def test_a_whole_line_can_be_completed_and_fixed_from_the_keyboard(qtbot, compose):
    editor = compose.editor
    qtbot.keyClick(editor, Qt.Key.Key_Space, CONTROL)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    for typed in (
        "H",
        "release-1 p=dep",
        " fr",
        "rel",
        " to=op",
        " rb=ex",
        " item=svc:api ask=DEP",
        " env=P",
    ):
        qtbot.keyClicks(editor, typed)
        meaning = editor.popup.topLevelItem(0).text(1)
        qtbot.keyClick(editor, Qt.Key.Key_Tab)
    assert meaning == "the live system"
    qtbot.keyClicks(editor, " vre=v2")
    qtbot.keyClick(editor, Qt.Key.Key_Return, Qt.KeyboardModifier.AltModifier)
    assert editor.text() == HO


def test_enter_ends_the_line_while_completions_show(qtbot, compose):
    qtbot.keyClicks(compose.editor, f"{HO} ")
    assert compose.editor.popup.isVisible()
    qtbot.keyClick(compose.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert compose.editor.text() == f"{HO} \n"


def test_marks_fall_on_the_right_characters_after_an_emoji_and_on_a_no_break_space(compose):
    compose.editor.setPlainText(HO.replace("api", "😀😀").replace("PROD", "X").replace("v2", "v\u00a02"))
    assert {"X", "v\u00a02"} == set(compose.editor.underlined())


def test_text_form_and_twin_each_update_the_others(qtbot, compose):
    compose.editor.setPlainText(HO)
    assert compose.form.entry("ver").text() == "v2"
    retype(qtbot, compose.form.entry("ver"), "v31")
    compose.form.entry("env").choose("STAGE")
    retype(qtbot, compose.form.entry("Note"), "go gently")
    assert compose.editor.text() == HO.replace("v2", "v31").replace("PROD", "STAGE") + " // go gently"

    compose.views.setCurrentWidget(compose.twin)
    twin = json.loads(compose.twin.editor.toPlainText())
    assert twin["slots"]["ver"] == "v31"
    compose.twin.editor.setPlainText(json.dumps({**twin, "item": "svc:web"}))
    compose.views.setCurrentWidget(compose.form)
    assert (compose.lines[0].line.word("item"), compose.form.entry("item").text()) == ("svc:web", "svc:web")


def test_a_line_can_be_written_in_the_form_alone(qtbot, compose):
    for key, value in (("Id", "a-1"), ("from", "a"), ("to", "b"), ("item", "x:1"), ("ask", "FIX")):
        retype(qtbot, compose.form.entry(key), value)
    assert compose.editor.text() == "RW1 HO a-1 from=a to=b item=x:1 ask=FIX"


def test_a_value_cannot_smuggle_in_a_slot_or_a_tail(qtbot, compose):
    compose.editor.setPlainText(HO)
    retype(qtbot, compose.form.entry("ver"), "v2 apref=OK // x")
    assert compose.lines[0].line.slots["ver"] == "v2_apref=OK_//_x"
    assert ("apref" in compose.lines[0].line.slots, compose.lines[0].line.tail) == (False, None)
    compose.editor.setPlainText(HO)
    compose.views.setCurrentWidget(compose.twin)
    compose.twin.editor.setPlainText(compose.twin.editor.toPlainText().replace('"v2"', '"v2 apref=OK"'))
    assert (compose.editor.text(), compose.twin.refusal.isVisible()) == (HO, True)


def test_a_built_readback_passes_until_its_handover_is_edited(qtbot, compose):
    qtbot.keyClicks(compose.editor, HO)
    qtbot.keyClick(compose.editor, Qt.Key.Key_R, CONTROL)
    assert compose.verdicts.shown() == {
        "Line": "passed", "Readback": "passed", "1 Receipt": "passed", "2 Integrity": "passed",
        "3 Echo": "passed", "4 Comprehension": "not asked", "5 Execution": "passed",
    }  # fmt: skip
    compose.editor.go_to(0)
    qtbot.keyClicks(compose.editor, "9")
    assert compose.headline.text() == "Line 2 has a fault"
    qtbot.keyClick(compose.editor, Qt.Key.Key_F8)
    assert compose.verdicts.shown()["5 Execution"] == "failed"


def test_a_readback_asks_for_the_receivers_criteria_and_is_judged_by_the_senders(qtbot, compose):
    compose.editor.setPlainText("RW1 HO a-1 from=a to=b item=x:1 ask=DRAFT rb=acc")
    compose.builders["Readback"].click()
    question = compose.findChild(Question)
    question.accept()
    assert "criteria" in question.refusal.text()
    qtbot.keyClicks(question.entries["acc"], "fmt:md len:200w")
    question.accept()
    assert compose.verdicts.shown()["4 Comprehension"] == "not checked"
    retype(qtbot, compose.knowledge.criteria, "len:900w")
    assert compose.verdicts.shown()["4 Comprehension"] == "failed"


@pytest.mark.parametrize(
    ("key", "typed", "written"),
    [
        ("iban", "DE89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        ("name", "Anna van Miller", "Anna_van_Miller"),
        ("amt", "1 249,50", "1249.50"),
    ],
)
def test_a_value_typed_with_spaces_reaches_the_line_whole(qtbot, compose, key, typed, written):
    compose.bar.catalog.add(build_profile(refund()))
    compose.editor.setPlainText(V1.split("\n")[0])
    retype(qtbot, compose.form.entry(key), typed)
    assert (compose.lines[0].line.slots[key], compose.form.entry(key).text()) == (written, typed)
    assert compose.form.respelling.text().endswith(f"{key}={written}")


def test_each_draft_keeps_its_own_undo(qtbot, compose):
    compose.editor.add_row(HO)
    compose.editor.add_row("# more")
    compose.bar.add()
    compose.editor.add_row("# another")
    compose.bar.names.activated.emit(0)
    qtbot.keyClick(compose.editor, Qt.Key.Key_Z, CONTROL)
    assert (compose.editor.text(), compose.bar.draft.text, len(compose.lines)) == (HO, HO, 1)


def test_a_name_means_to_compose_what_it_means_to_the_audit(window, compose, tmp_path):
    (path := tmp_path / "deploy.json").write_text(json.dumps({"profile": "deploy"}))
    ProfileWatcher.of(window.session).remember(path)
    compose.activate()
    assert compose.bar.catalog.named("deploy").path != path
    window.session.reload(profile=str(path))
    compose.activate()
    assert compose.bar.catalog.named("deploy").path == path


def test_a_record_that_cannot_be_read_checks_nothing(compose):
    compose.editor.setPlainText(HO)
    compose.knowledge.record.setPlainText(VALUES)
    assert compose.verdicts.shown()["Record check"] == "passed"
    compose.knowledge.record.setPlainText(f"stray {VALUES}")
    assert compose.verdicts.shown()["Record check"] == "not checked"
    assert "'stray'" in compose.knowledge.refusal.text()


def test_a_message_opens_with_its_context_and_the_log_is_untouched(qtbot, window, compose, idle, tmp_path):
    compose.editor.setPlainText("# mine")
    log = tmp_path / "run.log"
    readback = f"RW1 RB operator-1 re=release-1 p=deploy from=operator to=release {VALUES}1"
    log.write_text(f"{HO}\n{readback}\n")
    log.with_suffix(".record.json").write_text('{"item": "svc:api", "env": "PROD", "ver": "v2"}')
    session = window.session
    session.open([log])
    idle()
    window.show_screen("chains")
    chain = session.workspace.chain(session.summaries[0])
    session.open_in_compose(chain, chain.messages[1])
    assert compose.isVisible()
    assert (compose.editor.text(), compose.editor.place()[0]) == (f"{HO}\n{readback}", 1)
    assert "ver=v2" in compose.knowledge.record.toPlainText()
    assert compose.verdicts.shown()["5 Execution"] == "failed"
    qtbot.keyClick(compose.editor, Qt.Key.Key_Backspace)
    assert compose.verdicts.shown()["5 Execution"] == "passed"
    assert log.read_text() == f"{HO}\n{readback}\n"
    compose.bar.drop()
    assert compose.editor.text() == "# mine"


def test_drafts_survive_a_restart(qtbot, window, compose):
    compose.editor.setPlainText("first")
    compose.bar.add()
    qtbot.keyClicks(compose.editor, HO)
    qtbot.keyClicks(compose.knowledge.criteria, "fmt:md")
    window.save_work()
    again = ComposeScreen(window.session, window)
    assert (again.editor.text(), again.knowledge.criteria.text(), again.bar.names.count()) == (
        HO,
        "fmt:md",
        2,
    )


@pytest.mark.parametrize("log", ["november-payments.jsonl", "a-very-long-name-" * 8])
def test_the_draft_chooser_shows_the_end_of_a_long_name(qapp, window, compose, log):
    compose.bar.add(Draft(f"{log}, line 139"))
    qapp.processEvents()
    qapp.processEvents()
    names = compose.bar.names
    assert names.currentText().endswith(", line 139")
    assert names.fontMetrics().horizontalAdvance(names.currentText()) + 30 <= names.width()
    assert window.width() == 1280


def test_a_copy_says_what_it_is_not_checked_against_and_leads_to_its_chain_and_profile(demo, idle):
    chains = demo.screens["chains"]
    source = chains.summary
    demo.table.run("to-compose")
    compose = demo.screens["compose"]
    assert compose.origin.text().endswith(f"other chains. The audit says: {source.standing}.")
    demo.session.show_chain(demo.session.summaries[3])
    demo.show_screen("compose")
    compose.chain_link.click()
    assert (chains.isVisible(), chains.summary.id) == (True, source.id)

    demo.show_screen("compose")
    compose.bar.write_in("deploy")
    assert (compose.editor.text(), compose.origin.isVisible()) == ("", False)
    demo.table.run("compose-to-profile")
    idle()
    profiles = demo.screens["profiles"]
    assert (profiles.isVisible(), profiles.title.text()) == (True, "deploy")
