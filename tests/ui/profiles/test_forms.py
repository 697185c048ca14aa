import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from inspector.folders import profile_folder
from inspector.protocol.profiles.catalog import Catalog, build_profile
from inspector.protocol.profiles.meaning import terms_of
from inspector.workbench.profiles.editing.shapes import texts_in
from inspector.workbench.profiles.shelf import Shelf
from tests.refunds import CASES, V1, full_refund, refund
from tests.scripted import faults, load
from ui.compose.pinning import PinDialog

CONTROL = Qt.KeyboardModifier.ControlModifier
SLOTS = {
    "order": {"Label": "Order", "Format": "id"},
    "email": {"Label": "Customer email", "Format": "email"},
    "amt": {"Type": "money", "Label": "Amount", "Unit": "cur", "Above zero": True},
    "cur": {"Type": "enum:cur", "Label": "Currency"},
    "iban": {"Label": "IBAN", "Format": "iban"},
    "reason": {
        "Type": "enum:reason",
        "Label": "Reason",
        "Words for codes": {"DAMAGED": "damaged", "LATE": "late"},
    },
    "name": {"Label": "Customer name", "Format": "name", "Other names": "customer"},
    "adj": {"Type": "money", "Label": "Adjustment", "Unit": "cur"},
    "at": {"Type": "time", "Label": "Requested at"},
    "apref": {"Label": "Approval reference", "Other names": "approval"},
    "risk": {"Type": "enum:risk", "Stop values": "FRAUD"},
}


@pytest.fixture
def opened(profiles, tmp_path):
    def open_(document):
        (path := tmp_path / "refund.json").write_text(json.dumps(document))
        profiles.files.open_file(path)
        return path

    return open_


def test_the_refund_profile_is_built_through_the_forms_alone_and_judges_prose(author, profiles):
    author.start("refund")
    for name, codes in refund()["enums"].items():
        author.add("Codes", name, {"Codes": codes})
    for key, cells in SLOTS.items():
        author.add("Slots", key, cells)
    author.add(
        "Asks", "REFUND", {"Meaning": "send it back", "Done with": "order amt cur iban name adj apref"}
    )
    for agent, adds in {"support": "", "fraud": "risk", "treasury": "due", "payer": ""}.items():
        author.add("Agents", agent, {"May add": adds})
    author.open("Rules")
    author.fill({"Approval slot": "apref"})
    author.save()

    built = Catalog().named("refund")
    assert terms_of(built) == terms_of(build_profile(refund()))
    assert not [spot for spot in texts_in(built.document) if spot.shape.holds == "pattern"]
    with load(CASES / "prose.jsonl", profile="refund") as workspace:
        found = {chain.id: [(code, slot) for code, _, slot in faults(chain)] for chain in workspace.chains()}
    drifted = {name: [("drift", name)] for name in ("amt", "iban", "name", "order", "cur")}
    others = {"sign": [("drift", "adj")], "drop": [("dropped", "iban")], "deny": [("denial", None)]}
    assert found == {"clean": [], "nospace": [], **drifted, **others}


def test_a_new_code_or_pin_overwrites_no_other_row(author, profiles, opened):
    opened(full_refund())
    author.open("Codes", "cur")
    author.fill({"Codes": {"CHF": "francs"}})
    author.add("Pins", "Another")
    wanted = full_refund()
    wanted["enums"]["cur"]["CHF"] = "francs"
    wanted["inspector"]["pins"].append({"name": "Another"})
    assert profiles.draft.document() == wanted


@pytest.mark.parametrize("leaving", ["save", "close", "row", "page", "screen", "profile"])
def test_text_in_mid_cell_is_never_lost(author, window, profiles, opened, leaving):
    path, draft = opened(refund()), profiles.draft
    page = author.open("Slots", "amt")
    author.field("Label").target.setFocus()
    author.type("Sum", enter=False)
    {
        "save": author.save,
        "close": window.save_work,
        "row": lambda: page.select(0),
        "page": lambda: author.open("Asks"),
        "screen": lambda: window.show_screen("chains"),
        "profile": lambda: profiles.list.activated.emit(profiles.list.count() - 1),
    }[leaving]()
    wanted = refund()
    wanted["inspector"]["slots"]["amt"]["label"] = "Sum"
    kept = json.loads(path.read_text()) if leaving == "save" else Shelf().open(path).document()
    assert draft.document() == kept == wanted


def test_a_refused_name_stops_a_save_and_escape_puts_it_back(qtbot, author, profiles, opened):
    opened(refund())
    author.open("Slots", "amt")
    author.fill({"Label": "Sum", "Key": "iban"})
    assert "already listed" in author.field("Key").refusal.text()
    author.save()
    assert profiles.draft.modified
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Escape)
    author.save()
    assert (author.field("Key").text(), profiles.draft.modified) == ("amt", False)


def test_undo_in_a_cell_is_the_profiles_and_outlasts_a_look_at_another(qtbot, author, profiles, opened):
    opened(refund())
    author.open("Slots", "amt")
    author.fill({"Key": "total"})
    here = profiles.list.currentIndex()
    for at in (profiles.list.count() - 1, here):
        profiles.list.activated.emit(at)
    author.field("Label").target.setFocus()
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Z, CONTROL)
    assert profiles.draft.document() == refund()


def test_discarding_a_profile_that_was_never_saved_asks_first(author, window, profiles):
    author.start("fresh")
    for answer, is_kept in (
        (QMessageBox.StandardButton.Cancel, True),
        (QMessageBox.StandardButton.Discard, False),
    ):
        window.table.run("discard")
        QApplication.activeModalWidget().button(answer).click()
        assert any(draft.name == "fresh" for draft in profiles.shelf.drafts) == is_kept


@pytest.mark.parametrize(
    ("name", "page", "title"),
    [
        ("stops-typo", "Slots", "Stop values"),
        ("approval-typo", "Rules", "Approval slot"),
        ("exec-noiban", "Asks", "Done with"),
    ],
)
def test_enter_on_a_lint_goes_to_its_cell(qtbot, author, profiles, opened, name, page, title):
    opened(refund(f"lint/{name}"))
    profiles.lints.list.setFocus()
    profiles.lints.list.setCurrentRow(0)
    qtbot.keyClick(profiles.lints.list, Qt.Key.Key_Return)
    assert profiles.pages.currentWidget() is profiles.forms[page]
    assert QApplication.focusWidget() is author.field(title).entry
    assert not author.field(title).entry.visibleRegion().isEmpty()


def test_tab_goes_down_the_form_in_order(qtbot, author, opened):
    opened(refund())
    author.open("Codes", "reason")
    author.fill({"Codes": {"LOST": "never arrived"}})
    author.field("Set").target.setFocus()
    qtbot.waitUntil(author.field("Codes").isVisible)
    met = []
    for _ in range(9):
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        met.append(QApplication.focusWidget().text())
    assert [text for text in met if text][::2] == ["DAMAGED", "LATE", "LOST"]


def test_compose_uses_unsaved_edits_says_so_and_pins_what_it_finds(qtbot, author, window, profiles, opened):
    opened(refund())
    author.open("Asks")
    author.fill({"Required slots": "risk"})
    window.show_screen("compose")
    compose = window.screens["compose"]
    compose.editor.add_row(V1)
    compose.knowledge.record.setPlainText("name=Anna Müller\niban=DE89 3704 0044 0532 0130 00")
    assert [remark.code for checked in compose.lines for remark in checked.remarks] == ["needed"]
    assert compose.unsaved.isVisible()
    assert "your unsaved edits to refund" in compose.unsaved.text()
    compose.pin_button.click()
    dialog = window.findChild(PinDialog)
    dialog.name.setText("No fraud check")
    dialog.pin_button.click()
    compose.unsaved_switch.click()
    assert not any(checked.remarks for checked in compose.lines)
    assert "not used" in compose.unsaved.text()

    window.show_screen("profiles")
    author.come_back()
    assert author.open("Pins").reason.text().startswith("This pin holds. Line 1: REFUND needs the risk")
    assert "Anna Müller" in profiles.draft.document()["inspector"]["pins"][0]["record"]
    author.open("Asks")
    author.fill({"Required slots": "bic"})
    assert author.open("Pins").reason.text().startswith("This pin fails. It must find needed in risk")


def test_a_new_version_is_saved_shown_and_handed_over(author, profiles, opened, idle, tmp_path):
    path = opened(refund())
    author.open("Asks")
    author.fill({"Required slots": "risk"})
    author.save(in_force="2026-10-05")
    assert json.loads(path.read_text())["inspector"]["earlier"] == [refund()]
    profiles.pages.open_page(versions := profiles.versions)
    shown = [versions.list.item(at).text() for at in range(versions.list.count())]
    assert shown == ["Version 2\nFrom 5 Oct 2026", "Version 1\nFrom the start until 5 Oct 2026"]
    assert versions.changes.item(0).text().startswith("Breaks: REFUND now needs risk. It breaks support")
    profiles.pages.open_page(profiles.hand_over)
    profiles.hand_over.export_to(tmp_path / "out")
    idle()
    assert (tmp_path / "out" / "briefs" / "support.txt").read_text() == profiles.hand_over.brief.toPlainText()


def test_a_file_saved_over_the_installed_profile_is_its_next_version(window, profiles, opened):
    profile_folder().mkdir(parents=True)
    (installed := profile_folder() / "refund.json").write_text(json.dumps(refund()))
    opened(refund("v2/add-exec"))
    profiles.activate()
    assert profiles.where.text().startswith("Not in use")
    profiles.files.save_as(installed)
    QApplication.activeModalWidget().accept()
    assert [version.version for version in Catalog().named("refund").versions] == ["1", "2"]


def test_with_17_slots_no_example_is_clipped_and_no_headings_run_together(
    qtbot, author, window, profiles, opened, idle
):
    document = full_refund()
    extra = ("bic", "restocking_fee", "warehouse", "carrier_reference", "channel", "original_payment")
    document["slots"] += [{"key": key, "type": "token", "desc": "more", "on": ["HO"]} for key in extra]
    opened(document)
    author.open("Pins")
    qtbot.wait(50)
    lines = author.field("Lines").entry
    last = lines.blockBoundingGeometry(lines.document().lastBlock()).translated(lines.contentOffset())
    assert lines.height() > 100
    assert last.bottom() <= lines.viewport().height()
    profiles.pages.open_page(profiles.drill)
    idle()
    header = profiles.drill.grid.horizontalHeader()
    assert all(header.sectionSize(at) > header.sectionSizeHint(at) + 8 for at in range(header.count()))
    assert not profiles.drill.grid.horizontalScrollBar().isVisible()
    assert (window.width(), window.height()) == (1280, 720)
