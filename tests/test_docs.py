import importlib
import re

import pytest

from inspector import limits
from tests.reference_docs import DOCS, pages

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("name", pages())
def test_generated_pages_are_current(name):
    assert (DOCS / name).read_text(encoding="utf-8") == pages()[name], "run python -m tests.reference_docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page is PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8")


def test_the_limits_stated_are_the_limits_kept():
    text = (DOCS / "logs.md").read_text(encoding="utf-8")
    sizes = (limits.LINE_LENGTH, limits.ROW_LENGTH, limits.DOCUMENT_SIZE, limits.UNPACKED_SIZE)
    stated = [
        *(f"{size // limits.MIB:,} MiB" for size in sizes),
        f"{limits.JSON_DEPTH} levels",
        f"{limits.PACKING_RATIO} times",
    ]
    assert [limit for limit in stated if limit not in text] == []


def test_the_public_names_exist():
    text = (DOCS / "architecture.md").read_text(encoding="utf-8").partition("## Public surface")[2]
    rows = re.findall(r"^\| `(inspector[\w.]*)` \| (.*) \|$", text, re.MULTILINE)
    assert rows
    for module, names in rows:
        assert all(hasattr(importlib.import_module(module), name) for name in re.findall(r"`(\w+)`", names))
