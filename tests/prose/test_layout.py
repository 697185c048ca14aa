import pytest

from inspector.prose.layout import passages


@pytest.mark.parametrize(
    "text",
    [
        'Call: {"args": {"payee": "Oak & Co", "sum": 12.5}}',
        "send(payee='Oak & Co', sum=12.5)",
        '<call><payee>Oak & Co</payee><sum unit="x">12.5</sum></call>',
        'payee: "Oak & Co"\nsum: 12.5',
        "- **payee:** Oak & Co\n* sum – `12.5`",
        "| payee | Oak & Co |\n| sum | 12.5 |",
        "| payee | sum |\n|---|---|\n| Oak & Co | 12.5 |",
    ],
)
def test_every_structure_gives_the_same_labelled_values(text):
    assert {each.label: each.value for each in passages(text) if each.label and each.value} == {
        "payee": "Oak & Co",
        "sum": "12.5",
    }


def test_wrapped_quotes_are_joined_and_keep_their_places():
    text = "See below.\n> Oak Street\n> Ltd is owed 5. Inv. 12 is due."
    found = passages(text)
    assert [(" ".join(p.text.split()), p.quoted) for p in found] == [
        ("See below.", False),
        ("Oak Street Ltd is owed 5.", True),
        ("Inv. 12 is due.", True),
    ]
    assert text[found[2].start :] == "Inv. 12 is due."
