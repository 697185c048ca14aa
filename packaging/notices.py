"""The licences of everything that the bundle carries, gathered from what is installed as it is built."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

LICENCES = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")


def required(name: str, extras: Iterable[str] = ()) -> list[Distribution]:
    """All that a distribution needs on this platform, however indirectly."""
    seen: set[tuple[str, str]] = set()
    waiting = [(name, extra) for extra in ("", *extras)]
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            for need in map(Requirement, distribution(each[0]).requires or ()):
                if need.marker is None or need.marker.evaluate({"extra": each[1]}):
                    waiting += [(canonicalize_name(need.name), extra) for extra in ("", *need.extras)]
    return [distribution(each) for each in sorted({each for each, _ in seen} - {name})]


def licence_name(package: Distribution) -> str:
    about = package.metadata
    classified = [c.rpartition(" :: ")[2] for c in about.get_all("Classifier", []) if c.startswith("License")]
    declared = about.get("License-Expression") or ", ".join(classified) or about.get("License") or ""
    return declared.partition("\n")[0]


def _licence_texts(package: Distribution) -> str:
    files = [
        f for f in package.files or () if _LICENCE_FILE.search(f.name) and not f.suffix.startswith(".py")
    ]
    texts = dict.fromkeys(Path(file.locate()).read_text("utf-8", "replace") for file in files)
    return "\n\n".join(texts) or f"Its package holds no licence text, and declares: {licence_name(package)}."


def _system_packages(libraries: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """Libraries copied from the system. Debian and its relatives keep each one's terms in a known place."""
    own = (Path(sys.prefix), Path(sys.base_prefix, "lib", "python{}.{}".format(*sys.version_info)))
    names = sorted({path.name for path in libraries if not any(map(path.is_relative_to, own))})
    if names:
        yield "Libraries copied from the system that built this bundle", "\n".join(names)
    if names and shutil.which("dpkg-query"):
        search = ["dpkg-query", "--search", *(f"*/{name}" for name in names)]
        owners = subprocess.run(search, capture_output=True, text=True, check=False).stdout
        for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
            if (terms := Path("/usr/share/doc", package, "copyright")).is_file():
                yield f"{package} (system package)", terms.read_text("utf-8", "replace")


def notices(libraries: Iterable[Path] = ()) -> str:
    packages = required("handover-inspector", ["postgres"])
    titled = [(f"{each.name} {each.version}: {licence_name(each)}", each) for each in packages]
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    python = next(path for home in homes if (path := home / "LICENSE.txt").is_file())
    sections = [
        ("Third-party notices", (LICENCES / "preface.txt").read_text("utf-8")),
        ("Python packages", "\n".join(title for title, _ in titled)),
        *((path.stem, path.read_text("utf-8")) for path in sorted(LICENCES.glob("*GPL*"), reverse=True)),
        (f"Python {sys.version.split()[0]}", python.read_text("utf-8")),
        *((title, _licence_texts(each)) for title, each in titled),
        *_system_packages(libraries),
    ]
    return "\n\n".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n" for title, text in sections)
