import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog

from tests.relays import AGENTS, ALTERED, audited, prose_relay, relay, three_chains
from tests.ui.conftest import texts
from ui.chains.chain import timeline
from ui.widgets.marked import MarkedText

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def screen(open_log):
    return open_log(three_chains())


def spoken(view, column=0):
    model = view.model()
    return [
        model.index(at, column).data(Qt.ItemDataRole.AccessibleTextRole) for at in range(model.rowCount())
    ]


def click(qtbot, view, row, column=0):
    index = view.model().index(row, column)
    view.scrollTo(index)
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).topLeft() + QPoint(20, 8))
    qtbot.wait(1)


def states(screen, slot):
    matrix = screen.story.matrix
    row = matrix.matrix.slots.index(slot)
    return [matrix.cell(row, column).state for column in range(1, len(matrix.matrix.columns))]


def supplier(summary):
    return summary.title.split()[0].lower()


def suppliers(screen):
    return [supplier(summary) for summary in screen.chains.summaries]


def test_the_worst_chain_opens_at_its_fault_with_the_digit_marked(screen):
    assert suppliers(screen) == ["orrin", "corvin", "ambrey"]
    assert "6,900.00" in screen.story.headline.text()
    assert screen.story.standing.text == "Wrong act"
    assert (
        spoken(screen.story.timeline)[4]
        == "Hop 3: desk to payer, hands over, amount changed, approval reference left out"
    )
    assert screen.story.timeline.currentIndex().row() == 4
    assert screen.detail.raw.marked() == [("9", "bad")]
    assert "run.log, line 12" in screen.detail.route.text()
    assert {"Drift", "Amount", "Dropped", "Error · by desk", "1  Receipt"} <= set(texts(screen.detail))
    assert states(screen, "amt") == ["ok", "ok", "drift", "drift"]


def test_a_failed_digest_shows_the_recovered_line_as_a_diff(screen, qtbot):
    click(qtbot, screen.chains, 1)
    shown = {
        view.accessibleName(): view
        for view in screen.detail.findChildren(MarkedText)
        if view.isVisibleTo(screen)
    }
    assert shown["The line that was sent"].marked() == [("// kiln repairs", "digest")]
    assert "kiln" not in shown["The recovered line"].toPlainText()
    ((digest, tone),) = screen.detail.raw.marked()
    assert (len(digest), tone) == (12, "digest")
    said = texts(screen.detail)
    assert said[said.index("2  Integrity") + 1 :].count("failed") == 1


def test_the_replay_shows_things_as_they_stood(screen, press):
    press("Shift+R")
    assert screen.story.replay.owner.text() == "scheduler owns it until coordinator reads it back."
    assert spoken(screen.story.timeline)[1:] == ["Not sent yet"] * 6
    assert states(screen, "amt") == ["ok", "value", "value", "value"]
    assert "1  Receipt" not in texts(screen.detail)
    press(".", ".", ".", ".")
    assert states(screen, "amt") == ["ok", "ok", "drift", "value"]
    press(",")
    assert screen.story.replay.owner.text() == "desk owns it: the readback passed."
    assert screen.detail.raw.marked() == []
    press("Esc")
    assert states(screen, "amt") == ["ok", "ok", "drift", "drift"]


def test_play_runs_from_the_start_to_the_end_and_stops(screen, qtbot):
    screen.focus.player.setInterval(1)
    seen = []
    screen.focus.moved.connect(lambda: seen.append(screen.focus.at))
    qtbot.mouseClick(screen.story.replay.play, LEFT)
    qtbot.waitUntil(lambda: not screen.focus.player.isActive())
    assert seen == list(range(7))


def test_keys_walk_the_findings_from_chain_to_chain(screen, press, window):
    walked = []
    for key in ("N", "N", "P", "P"):
        press(key)
        walked.append((supplier(screen.summary), screen.focus.at))
    assert walked == [("orrin", 6), ("corvin", 3), ("orrin", 6), ("orrin", 4)]
    press("P")
    assert window.banner.label.text() == "That was the first finding."


def test_selection_is_linked_across_timeline_matrix_plot_and_detail(screen, qtbot, press):
    story = screen.story
    click(qtbot, story.timeline, 1)
    assert (screen.detail.title.text(), story.matrix.lit) == ("Readback coordinator-111", 1)
    press("Alt+1")
    click(qtbot, story.matrix, story.matrix.matrix.slots.index("sup"), 2)
    assert story.timeline.currentIndex().row() == 2
    assert screen.detail.raw.marked() == [("orrin", "info")]
    press("Alt+2")
    click(qtbot, story.findings, len(story.findings.findings) - 1)
    assert story.timeline.currentIndex().row() == 6
    press("Alt+3")
    plot = story.plot.plot
    assert list(story.plot.bars.opts["height"]) == [len(line) for line in relay(ALTERED, serial=1)[0:6:2]]
    assert "Tokens are not available" in story.plot.caption.text()
    plot.grab()
    qtbot.mouseClick(
        plot.viewport(), LEFT, pos=plot.mapFromScene(plot.getViewBox().mapViewToScene(QPoint(1, 60)))
    )
    assert story.timeline.currentIndex().row() == 0


def test_tokens_are_counted_where_the_vocabulary_is_at_hand(vocabularies, screen):
    from inspector.workbench.tokens import count_tokens

    assert screen.story.matrix.sizes.unit == "tokens"
    assert screen.story.matrix.sizes.counts[0] == count_tokens(screen.focus.chain.messages[0].entry.text)


def test_one_click_filters_count_narrow_and_let_go(screen, qtbot):
    chips = screen.filter.chips
    assert [chip.text() for chip in chips.values()] == ["Changed 1", "Left out 1", "Misheard 1"]
    qtbot.mouseClick(chips["digest"], LEFT)
    assert (suppliers(screen), screen.count.text()) == (["corvin"], "1 of 3 chains")
    assert supplier(screen.summary) == "corvin"
    qtbot.mouseClick(chips["digest"], LEFT)
    assert (len(suppliers(screen)), screen.filter.edit.text()) == (3, "")


def test_typing_searches_and_letters_are_not_taken_as_shortcuts(screen, qtbot, press):
    press("Ctrl+F")
    qtbot.keyClicks(screen.filter.edit, "corvin or amt>1000.00")
    qtbot.waitUntil(lambda: suppliers(screen) == ["orrin", "corvin"])
    assert not screen.focus.replaying


def test_a_faulty_filter_is_explained_and_leaves_the_list_alone(screen, qtbot):
    screen.filter.edit.setText("outcome:hled")
    qtbot.keyClick(screen.filter.edit, Qt.Key.Key_Return)
    assert "held" in screen.filter.error.text()
    assert screen.filter.edit.selectedText() == "hled"
    assert len(suppliers(screen)) == 3


def test_a_filter_that_matches_nothing_says_what_to_do(screen):
    screen.filter.apply("zebra")
    assert screen.notice.isVisible()
    assert "Clear the filter" in [
        b.text() for b in screen.notice.findChildren(type(screen.detail.compose)) if b.isVisible()
    ]


def test_fields_and_values_are_completed(screen, qtbot):
    screen.filter.edit.setFocus()
    qtbot.keyClicks(screen.filter.edit, "blame:d")
    popup = screen.filter.completer.popup()
    qtbot.keyClick(popup, Qt.Key.Key_Down)
    qtbot.keyClick(popup, Qt.Key.Key_Return)
    assert screen.filter.edit.text() == "blame:desk"
    qtbot.waitUntil(lambda: screen.session.filter == "blame:desk")


def test_an_unfinished_word_is_an_error_only_once_its_completions_are_dismissed(screen, qtbot):
    screen.filter.edit.setFocus()
    qtbot.keyClicks(screen.filter.edit, "outcome:he")
    assert not screen.filter.apply()
    assert screen.filter.error.isHidden()
    qtbot.keyClick(screen.filter.completer.popup(), Qt.Key.Key_Escape)
    qtbot.waitUntil(screen.filter.error.isVisible)


def test_a_filter_can_be_saved_and_used_again(screen, window):
    screen.filter.apply("amt<200")
    window.table.run("save-filter")
    dialog = screen.findChild(QInputDialog)
    dialog.setTextValue("Small & quick")
    dialog.accept()
    screen.filter.apply("")
    screen.filter.saved_menu.aboutToShow.emit()
    entry = screen.filter.saved_menu.actions()[0]
    entry.trigger()
    assert (entry.text(), suppliers(screen)) == ("Small && quick", ["corvin", "ambrey"])


def test_sorting_keeps_the_selection(screen, qtbot):
    click(qtbot, screen.chains, 1)
    screen.order.setCurrentText("Log order")
    assert suppliers(screen) == ["ambrey", "orrin", "corvin"]
    assert screen.chains.currentIndex().row() == 2


def test_prose_shows_the_words_that_were_read_and_says_so(open_log):
    first = "Please pay invoice OM-310 from Orrin Masonry Ltd, 6,200.00 GBP gross, on 5 November 2026."
    rows = [
        {"text": e.text, "from": e.sender, "to": e.receiver, "hop": e.hop, "kind": "deliver", "chain": "c"}
        for e in prose_relay(first, first.replace("6,200", "6,900"))
    ]
    screen = open_log(map(json.dumps, rows), "run.jsonl")
    marked = screen.detail.raw.marked()
    assert ("5 November 2026", "info") in marked
    assert ("6,900.00 GBP", "bad") in marked
    assert "Error · by desk · read from prose" in texts(screen.detail)


def test_a_recorded_verdict_stands_beside_ours(open_log):
    handover, readback = relay(tail_lost_at=1)
    screen = open_log(
        [json.dumps({"text": handover}), json.dumps({"text": readback, "passed": True})], "run.jsonl"
    )
    said = texts(screen.detail)
    assert said[said.index("The log's verdict") :][:4] == ["The log's verdict", "passed", "Ours", "failed"]


def test_a_guessed_link_is_shown_as_inferred(open_log):
    screen = open_log(relay({2: {"item": "inv:OM-999"}}, done=False)[:3])
    assert "inferred link" in spoken(screen.story.timeline)[2]
    assert any("Its place is inferred" in text for text in texts(screen.detail))


def test_a_chain_from_elsewhere_opens_with_no_log(window):
    window.session.show_chain(audited(relay(ALTERED)), 1)
    screen = window.screens["chains"]
    assert screen.story.isVisible()
    assert screen.detail.title.text() == "Readback coordinator-11"


def test_asking_for_a_filtered_out_chain_clears_the_filter(screen):
    clean = screen.chains.summaries[2]
    screen.filter.apply("finding:drift")
    screen.session.show_chain(clean)
    assert (screen.summary, screen.filter.edit.text(), screen.chains.currentIndex().row()) == (clean, "", 2)


def test_six_hops_fit_at_1280_and_zooming_in_scrolls(open_log, press):
    view = open_log(relay(agents=(*AGENTS[:3], "auditor", "reconciler", "extractor", "payer"))).story.timeline
    assert (len(view.lanes), view.horizontalScrollBar().maximum()) == (7, 0)
    height = view.rowHeight(0)
    press("Ctrl+=", "Ctrl+=")
    assert view.rowHeight(0) == pytest.approx(height * 1.5, abs=1)
    assert view.horizontalScrollBar().maximum() > 0


def test_a_long_chain_draws_only_what_is_visible(open_log, monkeypatch, press):
    screen = open_log(relay(agents=(AGENTS * 76)[:301]))
    drawn = []
    monkeypatch.setattr(timeline, "_paint_arrow", lambda _, caption, *__: drawn.append(caption))
    screen.focus.select(600)
    screen.story.timeline.grab()
    assert screen.story.timeline.captions[600] in drawn
    assert len(drawn) < 30


def test_a_huge_value_cannot_push_the_window_out_of_shape(open_log, window):
    screen = open_log(relay({2: {"sup": "<b>x" * 2000}}))
    window.repaint()
    assert window.size().toTuple() == (1280, 720)
    assert screen.story.timeline.height() > 150
    assert screen.detail.page.width() <= screen.detail.width()


def test_open_in_compose_brings_the_chain_and_the_message(screen, qtbot, window):
    with qtbot.waitSignal(screen.session.compose_requested) as request:
        qtbot.mouseClick(screen.detail.compose, LEFT)
    assert request.args == [screen.focus.chain, screen.focus.chain.messages[4]]
    assert window.stack.currentWidget() is window.screens["compose"]


def test_a_hop_is_named_once_however_the_timeline_is_scrolled(open_log, monkeypatch):
    view, drawn = open_log(relay(agents=AGENTS * 4)).story.timeline, []
    monkeypatch.setattr(timeline, "paint_text", lambda _painter, _box, text, *_: drawn.append(text) or 0)
    for pixels in range(0, 3 * view.rowHeight(0), 3):
        view.verticalScrollBar().setValue(pixels)
        drawn.clear()
        view.viewport().grab()
        hops = [text for text in drawn if text.startswith("HOP")]
        assert hops and len(hops) == len(set(hops)), pixels


def test_the_hop_is_shown_side_by_side_as_values_or_as_text(screen, press):
    hop = screen.story.hop
    assert [head.place.text() for head in hop.heads] == [f"run.log, line {n}" for n in (10, 12, 13)]
    assert spoken(hop.values, 2)[0] == "Amount, the desk handed over: 6,900.00 GBP, differs"
    assert "A check of the forward" in hop.sentence.text()
    press("Alt+0")
    assert hop.texts[1].isVisible()
    assert hop.texts[1].marked() == [("9", "bad")]
    screen.focus.select(0)
    assert "The work starts here" in hop.texts[0].placeholderText()


def test_a_row_shows_the_party_the_sum_that_ran_the_item_and_the_cause(screen):
    assert spoken(screen.chains)[0].startswith(
        "Orrin · 6,900.00 GBP · OM-310. Wrong act. amount changed at desk"
    )


def test_the_table_sorts_by_any_column_and_opens_a_chain(screen, qtbot, press):
    press("Ctrl+L")
    table, heads = screen.chains, screen.chains.horizontalHeader()
    assert not screen.story.isVisible()

    def sort(column):
        qtbot.mouseClick(heads.viewport(), LEFT, pos=QPoint(heads.sectionViewportPosition(column) + 30, 8))
        return spoken(table, column)

    assert sort(2) == ["6,900.00 GBP", "150.00 GBP", "48.10 GBP"]
    assert sort(2) == ["48.10 GBP", "150.00 GBP", "6,900.00 GBP"]
    assert sort(3) == ["OM-1", "OM-3", "OM-310"]
    assert sort(6) == sorted(spoken(table, 6))
    assert sort(1) == ["Ambrey", "Corvin", "Orrin"]
    click(qtbot, table, 1)
    qtbot.keyClick(table, Qt.Key.Key_Return)
    assert screen.story.isVisible()
    assert (screen.summary.party, table.currentIndex().row()) == ("Corvin", 1)
