"""A few cases of each group in docs/accuracy.md, and of each library's traces. Their answers are model-labelled."""

import json
from pathlib import Path

import pytest

from inspector.reports.audit_json import chain_json
from inspector.workspace.options import Options
from inspector.workspace.workspace import Workspace

CASES = sorted((Path(__file__).parents[1] / "data" / "situations").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_fault_is_an_error_in_its_place_and_clean_work_is_in_no_doubt(case):
    wanted = json.loads((case / "expect.json").read_text(encoding="utf-8"))
    logs = sorted(path for path in case.iterdir() if path.stem not in ("expect", "record", "master"))
    options = Options(records=tuple(case.glob("record.*")), masters=tuple(case.glob("master.*")), jobs=1)
    with Workspace(logs, options) as workspace:
        workspace.load()
        chains = [chain for chain in map(chain_json, workspace.chains()) if chain["outcome"] != "noted"]
    errors = [each for chain in chains for each in chain["findings"] if each["severity"] == "error"]
    assert chains and len(chains) == wanted.get("chains", len(chains))
    if wanted["verdict"] == "clean":
        assert not errors and "needs-reading" not in [chain["verdict"] for chain in chains]
    else:
        place = {key: wanted[key] for key in ("hop", "slot") if key in wanted}
        assert any(place.items() <= error.items() for error in errors)
