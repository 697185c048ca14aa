"""The examples in docs/guard.md, as a reader would copy them."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "guard.md").read_text("utf-8")
RIGHT = {
    "invoice": "HB-7710",
    "supplier": "Harbour Ltd",
    "amount": "1280.50",
    "currency": "GBP",
    "account": "31-58-24/72046619",
}
CALLS = [{**RIGHT, "amount": "1208.50"}, RIGHT, RIGHT]
ANSWERS = ["Try again with amount=1280.50, because", "'paid'", "Stop, and leave this to a person, because"]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def example(title):
    return next(block for block in blocks("python") if block.startswith(f"# {title}\n"))


def set_out(folder):
    files = {"bank.py": example("bank.py"), "mcp.json": blocks("json")[0]}
    for name, text in (
        files | dict(zip(("approvals.csv", "suppliers.csv"), blocks("csv"), strict=True))
    ).items():
        (folder / name).write_text(text, "utf-8")
