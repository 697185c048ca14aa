import json
from decimal import Decimal

import pytest

from inspector.books.statements.loading import read_statement
from inspector.books.statements.statement import distinct_lines, missing_stretches
from inspector.errors import InspectorError

SIGNED = (
    "Date,Description,Amount,Balance\n2027-03-05,LW-101,-1280.50,719.50\n2027-03-16,REFUND,30.00,749.50\n"
)


def read(tmp_path, text, name="bank.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_statement(tmp_path / name)


def test_real_statements_give_their_published_counts_and_totals(shared):
    expected = json.loads((shared / "statements" / "expected.json").read_text())
    assert len(expected) > 10
    for name, wanted in expected.items():
        statement = read_statement(shared / "statements" / name)
        totals = [sum(statement.totals(paid_out).values()) for paid_out in (True, False)]
        assert [len(statement.lines), *totals] == [
            wanted["lines"],
            Decimal(wanted["paid_out"]),
            Decimal(wanted["paid_in"]),
        ], name
        assert not statement.faults, name


@pytest.mark.parametrize(
    "text",
    [
        SIGNED,
        'Account 123\n\nDATE,DETAILS,PAID OUT,PAID IN\n05/03/2027,LW-101,"£1,280.50",\n\n'
        "16/03/2027,REFUND,,30.00\nTotal,,1280.50,30.00\n",
        "Buchungstag;Verwendungszweck;Betrag;Saldo\n16.03.2027;REFUND;30,00;749,50\n05.03.2027;LW-101;-1.280,50;719,50\n",
        "Datum,Omschrijving,Af Bij,Bedrag (EUR)\n20270305,LW-101,Af,1280.50\n20270316,REFUND,Bij,30.00\n",
        "Posting Date,Description,Amount,Status\n03/05/2027,LW-101,(1280.50),Posted\n"
        "03/16/2027,REFUND,30,Posted\n03/17/2027,X,-5,Pending\n",
        "Date,Memo,Amount\n5 Mar 2027,LW-101,1280.50 DR\n16 Mar 2027,REFUND,30.00 CR\n",
    ],
)
def test_a_banks_table_reads_the_same_however_it_was_saved(tmp_path, text):
    statement = read(tmp_path, text)
    assert sorted((str(line.day), line.amount) for line in statement.lines) == [
        ("2027-03-05", Decimal("-1280.50")),
        ("2027-03-16", 30),
    ]
    assert statement.faults == statement.imbalances == []


def test_what_could_be_misread_is_named(tmp_path):
    with pytest.raises(InspectorError, match="has a sign"):
        read(tmp_path, "Date,Memo,Amount\n2027-03-05,LW-101,1280.50\n")
    assert "--day-first" in read(tmp_path, "Date,Memo,Amount\n05/03/2027,LW-101,-1.00\n").faults[0]
    assert "row 3" in read(tmp_path, SIGNED.replace("749.50", "700.00")).imbalances[0]


def test_overlapping_statements_count_a_line_once_and_one_statement_may_repeat_it(tmp_path):
    head, twice = "Date,Memo,Amount\n", "2027-03-05,LW-101,-5.00\n" * 2
    first, second = (
        read(tmp_path, head + twice),
        read(tmp_path, f"{head}{twice}2027-03-09,LW-102,-6.00\n", "later.csv"),
    )
    assert [line.text for line in distinct_lines([first, second])] == ["LW-101", "LW-101", "LW-102"]


def test_two_accounts_are_told_apart_by_their_titles_or_their_balances(tmp_path):
    for one, other in (
        (f"Account number:,13152170\n{SIGNED}", f"Account number:,99887766\n{SIGNED}"),
        (SIGNED, SIGNED.replace(",7", ",8")),
    ):
        assert len(distinct_lines([read(tmp_path, one), read(tmp_path, other, "other.csv")])) == 4


@pytest.mark.parametrize(
    "text",
    [
        "Datum;Naam;Rekening;Tegenrekening;Bedrag\n20270305;Oak;NL20INGB0001234567;{};-4188,00\n",
        "Buchungsdatum;Zahlungsempfänger*in;IBAN;Betrag (€)\n25.03.27;Oak;{};-4.188\n26.03.27;Elm;;-2,50\n",
    ],
)
def test_the_payees_account_is_never_confused_with_the_statements_own(tmp_path, text):
    for account in ("GB29NWBK11903786420571", ""):
        line = read(tmp_path, text.format(account)).lines[0]
        assert (line.account, line.amount) == (account, -4188)


def test_a_debit_that_only_begins_like_a_balance_is_a_debit(tmp_path):
    assert (
        len(read(tmp_path, "Date,Memo,Amount\n2027-03-05,Closing balance transfer to savings,-70.00\n").lines)
        == 1
    )


def camt(opening, closing, *parts):
    def balance(code, figure):
        return f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt>{figure}</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>"

    details = "".join(
        f"<TxDtls><Amt>{part}</Amt><RmtInf><Ustrd>LW-{part}</Ustrd></RmtInf></TxDtls>" for part in parts
    )
    entry = (
        f'<Amt Ccy="EUR">{sum(parts)}</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt><Dt>2027-03-05</Dt></BookgDt>'
    )
    inside = f"{balance('OPBD', opening)}{balance('CLBD', closing)}<Ntry>{entry}<NtryDtls>{details}</NtryDtls></Ntry>"
    return f"<Document><BkToCstmrStmt><Stmt>{inside}</Stmt></BkToCstmrStmt></Document>"


def test_a_camt_batch_is_taken_part_by_part_and_a_missing_statement_is_seen(tmp_path):
    first, second, third = (
        read(tmp_path, camt(*figures), "a.xml") for figures in ((100, 70, 10, 20), (70, 65, 5), (65, 60, 5))
    )
    assert [(line.text, line.amount) for line in distinct_lines([first])] == [("LW-10", -10), ("LW-20", -20)]
    assert list(missing_stretches([third, first, second])) == []
    assert "none reaches 65" in next(missing_stretches([first, third]))


@pytest.mark.parametrize(
    ("words", "is_summary"),
    [("Total", True), ("Totals for March", True), ("Total paid out GBP", True), ("Total Energies", False)],
)
def test_a_payee_called_total_is_not_skipped_as_a_summary(tmp_path, words, is_summary):
    statement = read(tmp_path, f"Date,Payee,Amount\n2027-03-05,Larkwood,-1280.50\n,{words},-1280.50\n")
    assert bool(statement.faults) != is_summary


LINES = "2027-03-05,LW-101,-1280.50\n2027-03-16,REFUND,30.00\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Date,Memo,Amount\n,Opening balance,2000\n{LINES},Closing balance,749.50\n",
        f"Date,Memo,Amount\n2027-03-31,Closing balance,749.5\n{LINES}2027-03-01,Opening balance,2000.00\n",
        f'Opening balance,"£2,000.00"\nDate,Memo,Amount\n{LINES}Closing balance: 749.50\n',
        f"Opening balance,2000,Ending balance as of 31 March 2027,749.50\nDate,Memo,Amount\n{LINES}",
        f"Date,Memo,Amount\nBalance b/f,,1000.00\n{LINES}Closing balance at 31.03.27,250.50 DR\n",
        f"{SIGNED}Closing balance,749.50\n",
        f"Closing balance,749.50\n{SIGNED}",
        "Date,Memo,Amount,Balance\n2027-03-16,REFUND,30.00,749.50\n2027-03-05,LW-101,-1280.50,719.50\n"
        "Closing balance,749.50\n",
    ],
)
def test_a_stated_balance_shows_a_missing_line_wherever_it_stands(tmp_path, text):
    whole = read(tmp_path, text)
    assert (len(whole.lines), whole.faults, whole.imbalances) == (2, [], [])
    assert whole.balances_checked
    assert read(tmp_path, "".join(row for row in text.splitlines(True) if "REFUND" not in row)).imbalances
