import pytest

from inspector.workspace.summariser import Summariser
from tests.scripted import paid

COUNT = 1700


@pytest.fixture(scope="module")
def text():
    """Interleaved chains, a tenth of them wrong, and one whose report comes at the very end."""
    chains = [paid(n * 2 + 1, item=f"inv:N-{n}", amt=f"{n + 1}.00") for n in range(COUNT)]
    for n in range(0, COUNT, 10):
        chains[n][3] = chains[n][3].replace("cur=GBP", "cur=EUR")
    late = chains[1].pop()
    groups = (chains[at : at + 20] for at in range(0, COUNT, 20))
    lines = [chain[step] for group in groups for step in range(4) for chain in group if step < len(chain)]
    return "\n".join([*lines, late]) + "\n"


@pytest.fixture
def log(tmp_path, text):
    (path := tmp_path / "big.log").write_text(text)
    return path


@pytest.fixture
def audits(monkeypatch):
    """The ids of the chains audited in this process."""
    seen, real = [], Summariser.summarise
    monkeypatch.setattr(
        Summariser,
        "summarise",
        lambda self, numbered: seen.extend(bundle.id for _, bundle in numbered) or real(self, numbered),
    )
    return seen
