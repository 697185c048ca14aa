import json
import subprocess
import sys

import pytest

HANDOVER = "RW1 HO a-1 from=a to=b item=doc:{} ask=DRAFT"
ENDINGS = ("RW1 DN b-1 re=a-1 from=b to=a item=doc:{} out=OK", "RW1 UN b-1 re=a-1 from=b to=a why=BUSY")


def stats(*arguments):
    command = [sys.executable, "-m", "inspector.cli", "stats", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture
def log(tmp_path):
    rows = [
        {"chain": f"{arm}{n}", "text": text.format(f"{arm}{n}"), "tags": {"arm": arm}}
        for arm, done in (("R", 45), ("F", 37))
        for n in range(45)
        for text in (HANDOVER, ENDINGS[n >= done])
    ]
    (path := tmp_path / "study.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_json_gives_the_studies_figures_from_a_log(log):
    result = stats(log, "--by", "arm", "--compare", "R", "F", "--format", "json")
    document = json.loads(result.stdout)
    done = document["groups"][0]["outcomes"]["done"]
    assert result.returncode == 0
    assert (done["count"], done["total"], round(done["low"], 2), round(done["high"], 2)) == (
        37,
        45,
        0.68,
        0.92,
    )
    assert round(document["comparison"]["p"]["greater"], 4) == 0.0028


def test_text_counts_only_what_the_filter_lets_through(log):
    said = stats(log, "--by", "arm", "--filter", "arm:F").stdout
    assert "Chains counted: 45 of 90." in said
    assert "37 · 82% (68 to 92%)" in said


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--by", "arms"), "Did you mean arm?"),
        (("--filter", "outcome:"), "needs a value"),
        (("--by", "arm", "--compare", "R", "Z"), "No chain has arm 'Z'"),
    ],
)
def test_bad_usage_exits_with_two_and_prints_no_figures(log, arguments, said):
    result = stats(log, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr


def test_a_log_that_cannot_be_read_is_named_and_the_rest_is_counted(log):
    result = stats(log, log.with_name("absent.log"))
    assert result.returncode == 2
    assert "absent.log" in result.stderr
    assert "90 of 90" in result.stdout
