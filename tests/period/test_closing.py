import io
import json
import shutil
from decimal import Decimal
from math import comb

import openpyxl
import pytest
from typer.testing import CliRunner

from inspector.cli import application
from inspector.errors import InspectorError
from inspector.reports.document.export import write_report
from inspector.signoff.holds.notes import annotate, notes_by_finding
from inspector.signoff.period.closing import close_standing, sign_close
from inspector.signoff.period.reviews import chain_subject, row_subjects, sign_review
from inspector.signoff.period.sampling import draw_sample
from inspector.workspace.engagement import SampleDesign, read_engagement
from inspector.workspace.filters.query import select
from tests.signoff.entries import ONE


def run(*words):
    return CliRunner().invoke(application(), list(map(str, words)))


@pytest.fixture
def short(month):
    """One payment that is 380.00 short."""
    month.approve("LW-101", "1380.00")
    month.pay("LW-101", "1000.00")
    return month


def test_a_review_lapses_when_the_approval_is_edited(short):
    study = short.study()
    (chain,) = study.workspace.chains()
    sign_review(
        short.ledger, ONE, row_subjects(study.reconciliation.rows), "accepted", "A credit note.", "Ada"
    )
    annotate(short.ledger, ONE, chain, chain.findings[0], "Seen.", reviewed=True)
    study = short.study()
    assert study.progress(study.reconciliation.rows) == "1 of 1 reviewed"
    assert study.reviews.of_chain(study.workspace.summaries[0]).word == "Accepted"
    assert (
        len(
            json.loads(run("audit", short.write(), "--format", "json", "--filter", "is:reviewed").stdout)[
                "chains"
            ]
        )
        == 1
    )

    short.approvals[0] = short.approvals[0].replace("1380.00", "2672.00")
    study = short.study()
    assert study.reviews.of_row(study.reconciliation.rows[0]).word == "Lapsed"
    assert study.progress(study.reconciliation.rows) == "0 of 1 reviewed"
    assert notes_by_finding(study.history, next(study.workspace.chains()))[0][0].startswith("Lapsed review")
    assert (
        json.loads(run("audit", short.write(), "--format", "json", "--filter", "is:reviewed").stdout)[
            "chains"
        ]
        == []
    )


def test_a_chains_review_covers_its_row_only_while_the_bank_adds_nothing(short):
    sign_review(
        short.ledger, ONE, [chain_subject(short.study().workspace.summaries[0])], "to-recover", "Ask."
    )
    short.debit("LW-101", "1000.00")
    assert (study := short.study()).reviews.is_reviewed(study.reconciliation.rows[0])
    short.debit("LARKWOOD LW-101", "380.00")
    assert not (study := short.study()).reviews.is_reviewed(study.reconciliation.rows[0])


def test_a_chain_is_reviewed_once_its_last_finding_is(short):
    for left in (1, 0):
        study = short.study()
        (summary,) = study.workspace.summaries
        assert len(summary.findings) == 2
        subjects = study.reviews.finding_subjects([(summary, [summary.findings[left]])])
        sign_review(short.ledger, ONE, subjects, "false-alarm", "Agreed by phone.")
        assert bool(short.study().reviews.of_chain(summary)) == (not left)


def test_a_close_holds_wherever_its_folder_goes_until_a_source_changes(short, tmp_path_factory):
    with pytest.raises(InspectorError, match="acknowledge"):
        sign_close(short.ledger, ONE, short.study())
    sign_close(short.ledger, ONE, short.study(), acknowledged=True)
    moved = shutil.copytree(short.folder, tmp_path_factory.mktemp("elsewhere") / "march")
    result = run("close", moved / "march.engagement.json")
    assert (
        result.exit_code,
        "1 exception not reviewed. Its sources and totals still hold" in result.stdout,
    ) == (0, True)
    short.approve("LW-102", "5.00")
    assert close_standing(short.study()).changes == [
        "bills.csv has changed.",
        "The GBP total “approved” was 1380.00, and is 1385.00.",
    ]
    assert run("close", short.write()).exit_code == 1


def test_nothing_is_closed_on_files_that_changed_after_they_were_shown(short):
    shown = short.study()
    short.approve("LW-102", "5.00")
    short.write()
    with pytest.raises(InspectorError, match="has changed since it was read"):
        sign_close(short.ledger, ONE, shown, acknowledged=True)


def test_sources_warn_of_a_changed_file_and_of_a_gap(short):
    hashes = short.study().inventory.hashes
    short.pay("LW-102", "5.00", day=28)
    assert short.study(hashes=hashes).inventory.warnings == [
        "run.log has changed since the engagement recorded it.",
        "No chain in the logs begins from 6 Mar 2027 to 27 Mar 2027.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"statments": []}', "statments"),
        ('{"format": 2}', "later release"),
        ("[", "not JSON"),
        ('{"start": "2027-03-02", "end": "2027-03-01"}', "ends before"),
    ],
)
def test_a_faulty_engagement_names_its_fault(tmp_path, text, cause):
    (path := tmp_path / "a.engagement.json").write_text(text)
    with pytest.raises(InspectorError, match=cause):
        read_engagement(path)


@pytest.fixture
def forty(month):
    for number in range(1, 41):
        month.sound(f"LW-{100 + number}", f"{number**3}.00")
    return month.study().reconciliation.rows


def test_a_seed_gives_one_sample_and_all_over_the_threshold_are_in_it(forty):
    def keys(rows, **design):
        return [row.key for row in draw_sample(rows, SampleDesign(size=10, over="55000", **design)).rows]

    assert keys(forty, seed=1) == keys(forty[::-1], seed=1) != keys(forty, seed=2)
    assert len(keys(forty, seed=1)) == 12
    weighted = draw_sample(forty, SampleDesign(method="weighted", size=2000, seed=1))
    largest = max(forty, key=lambda row: row.value)
    assert weighted.draws[largest] / 2000 == pytest.approx(
        float(largest.value / sum(row.value for row in forty)), abs=0.02
    )


def test_the_bounds_are_exact(forty):
    def chance(bad, failures):
        return sum(comb(bad, k) * comb(40 - bad, 10 - k) for k in range(failures + 1)) / comb(40, 10)

    sample = draw_sample(forty, SampleDesign(size=10, seed=1))
    for failures in (0, 1, 3):
        assert (
            sample.upper_bound(failures)
            == max(bad for bad in range(41) if chance(bad, failures) >= 0.05) / 40
        )
    weighted = draw_sample(forty, SampleDesign(method="weighted", size=59, seed=1))
    assert weighted.upper_bound(0) == pytest.approx(1 - 0.05 ** (1 / 59))


def written(study, ledger, format_, query=None):
    workspace = study.workspace
    write_report(
        workspace, select(workspace.summaries, query or ""), format_, out := io.BytesIO(), query, ledger
    )
    return out


def test_the_workbook_opens_on_one_row_an_item_with_numbers_dates_and_filters(short):
    short.debit("LW-101", "1000.00")
    sheet = openpyxl.load_workbook(written(short.study(), short.ledger, "xlsx")).active
    day, *cells = (cell.value for cell in sheet[2][:8])
    assert (str(day.date()), cells) == (
        "2027-03-05",
        ["LW-101", "Larkwood", "GBP", 1380, 1000, Decimal(1000), "Differs"],
    )
    assert sheet.auto_filter.ref == "A1:Q2"


def test_page_one_says_when_a_report_is_filtered(short):
    short.sound("LW-102", "5.00")
    short.sound("LW-103", "6.00")
    page = written(short.study(preparer="Ada"), short.ledger, "html", "outcome:done").getvalue().decode()
    first = page.partition("Method and sources")[0]
    assert all(
        words in first
        for words in ("This report is filtered", "2 of 3 chains", "Ada", "1 Mar 2027 to 31 Mar 2027")
    )
    assert "Timeline" not in page
