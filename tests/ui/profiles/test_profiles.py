import json

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from inspector.folders import profile_folder

CONTROL = Qt.KeyboardModifier.ControlModifier
SHIP = "RW1 HO depot-1 p=zz from=depot to=van item=lot:1 ask=SHIP zone=WARM"
ZZ = {
    "profile": "zz",
    "enums": {"zone": {"COLD": "chilled"}},
    "asks": {"SHIP": "send it"},
    "slots": [{"key": "zone", "type": "enum:zone", "desc": "where it sits", "on": ["HO"]}],
}


def syntax_errors(session):
    return sum(finding[0] == "syntax" for summary in session.summaries for finding in summary.findings)


def test_an_author_writes_a_cold_chain_profile_composes_in_it_drills_it_and_closes_the_gap(
    qtbot, author, window, profiles, idle
):
    author.start("coldchain")
    author.add("Codes", "pack", {"Codes": {"DRYICE": "packed in dry ice", "GELPACK": "packed with gel"}})
    author.add("Slots", "dest", {"Label": "Destination", "Format": "id", "Description": "the receiving site"})
    author.add(
        "Slots", "pack", {"Type": "enum:pack", "Label": "Packing", "Description": "how it is kept cold"}
    )
    cells = {
        "Type": "int:-80-8",
        "Carried on": "HO",
        "Label": "Temperature",
        "Description": "in Celsius",
        "Format": "sum",
    }
    author.add("Slots", "temp", cells)
    author.add("Asks", "SHIP", {"Meaning": "dispatch the lot", "Done with": "dest pakc"})
    assert "Did you mean 'pack'?" in profiles.lints.list.item(0).text()
    author.fill({"Done with": "dest pack"})
    for agent in ("lab", "depot", "courier"):
        author.add("Agents", agent)
    assert [lint.reason.partition(":")[0] for lint in profiles.checkup.lints] == [
        "SHIP can carry temp unguarded"
    ]
    author.save()

    window.show_screen("compose")
    compose = window.screens["compose"]
    values = "item=lot:7 ask=SHIP dest=leeds pack=DRYICE temp=-70"
    compose.knowledge.record.setPlainText(values)
    qtbot.keyClicks(compose.editor, f"RW1 HO lab-1 p=coldchain from=lab to=depot rb=exec {values}")
    for kind in ("Readback", "Answer", "Forward", "Readback", "Answer", "Done report"):
        compose.builders[kind].click()
    assert [checked.line.type for checked in compose.lines] == ["HO", "RB", "AN", "HO", "RB", "AN", "DN"]
    assert not any(checked.state == "fail" for checked in compose.lines)
    assert compose.verdicts.shown()["Done check"] == "passed"

    window.show_screen("profiles")
    window.table.run("drill")
    page = profiles.drill
    idle()
    assert page.drill.gaps == ["temp"]
    page.grid.select("temp", "line", "commit")
    page.guard_button.click()
    idle()
    assert page.headline.text() == "Every changed value is seen"
    page.grid.select("temp", "line", "commit")
    assert "Seen after the act" in page.account.text()
    page.grid.setFocus()
    qtbot.keyClick(page.grid, Qt.Key.Key_Return)
    chains = window.screens["chains"]
    assert chains.isVisible()
    assert chains.focus.chain.outcome == "wrong"


def test_forms_and_json_share_one_undo_and_broken_json_leads_to_its_place(qtbot, author, profiles):
    author.start("pay2", "copy-profile")
    copied = profiles.draft.text
    author.add("Slots", "fee", {"Type": "moeny"})
    profiles.pages.open_page(profiles.json.parentWidget())
    qtbot.keyClicks(profiles.json, "{{")
    profiles.pages.open_page(profiles.drill)
    assert profiles.drill.empty.isVisible()
    assert "until the JSON is mended" in author.open("Slots").hint.text()
    profiles.lints.list.itemActivated.emit(profiles.lints.list.item(0))
    assert profiles.json.hasFocus()
    for _ in range(3):
        profiles.undo()
    assert profiles.draft.text == copied


def test_a_change_on_disk_audits_the_open_logs_again(qtbot, window, profiles, idle):
    path = profile_folder() / "zz.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(ZZ))
    session = window.session
    session.open_text(SHIP)
    qtbot.waitUntil(
        lambda: syntax_errors(session) == 1 and any(d.name == "zz" for d in profiles.shelf.drafts)
    )
    path.write_text(json.dumps({**ZZ, "enums": {"zone": {"COLD": "", "WARM": ""}}}))
    qtbot.waitUntil(lambda: bool(session.summaries) and syntax_errors(session) == 0, timeout=30_000)


def test_an_invented_code_is_found_in_the_logs_added_and_saved_anywhere(window, profiles, idle, tmp_path):
    path = tmp_path / "elsewhere.json"
    path.write_text(json.dumps(ZZ))
    profiles.files.open_file(path)
    window.session.open_text(SHIP)
    window.table.run("use-profile")
    idle()
    assert syntax_errors(window.session) == 1
    trial = profiles.trial
    profiles.pages.open_page(trial)
    idle()
    trial.tree.setCurrentItem(trial.tree.topLevelItem(3).child(0))
    assert trial.tree.currentItem().text(0) == "WARM  (zone code)"
    trial.adopt_button.click()
    idle()
    assert trial.headline.text() == "1 chain would be judged otherwise. Faulty chains would go from 1 to 0."
    profiles.files.save()
    QApplication.activeModalWidget().accept()
    idle()
    assert (len(window.session.summaries), syntax_errors(window.session)) == (1, 0)


def test_saving_over_somebody_elses_change_asks_first(author, profiles, tmp_path):
    path = tmp_path / "zz.json"
    path.write_text(json.dumps(ZZ))
    profiles.files.open_file(path)
    author.add("Agents", "depot")
    path.write_text("{}")
    profiles.files.save()
    assert path.read_text() == "{}"
    profiles.findChild(QMessageBox).button(QMessageBox.StandardButton.Save).click()
    assert json.loads(path.read_text())["agents"] == ["depot"]


def test_costs_say_what_to_do_without_a_vocabulary(profiles, idle):
    profiles.pages.open_page(profiles.cost)
    idle()
    assert profiles.cost.missing.isVisible()
    assert profiles.cost.legend_cost.text() == "o200k_base: not available  ·  cl100k_base: not available"


def test_the_full_legend_costs_more_than_the_lean(vocabularies, profiles, idle):
    page, counts = profiles.cost, []
    profiles.pages.open_page(page)
    for at in (0, 1):
        page.length.setCurrentIndex(at)
        idle()
        counts.append(int(page.legend_cost.text().split()[1].replace(",", "")))
    assert 0 < counts[0] < counts[1]
    assert not page.missing.isVisible()
    assert page.table.item(2, 4).text().endswith(("exchanges", "never"))


def test_versions_lists_an_edit_that_checks_less_though_it_makes_no_version(author, window, profiles, idle):
    author.start("pay2", "copy-profile")
    author.save()
    profiles.change(lambda document: document["inspector"]["slots"]["acct"].pop("watch_tail"))
    profiles.pages.open_page(profiles.versions)
    idle()
    assert profiles.versions.headline.text().endswith("No change of meaning. Check 1 other change.")


def test_a_cancelled_drill_shows_no_stale_result_and_can_be_run_again(window, profiles, idle):
    profiles.pages.open_page(page := profiles.drill)
    assert window.session.jobs.cancel_latest().startswith("Drilling")
    assert (page.empty.isVisible(), page.empty.title.text()) == (True, "Cancelled")
    page.next_button.click()
    idle()
    assert page.grid.isVisible()
    assert page.drill.probes
