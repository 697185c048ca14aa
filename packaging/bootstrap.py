"""Sets Handover Inspector up from a checkout, with nothing but Python 3.11 or newer.

python3 packaging/bootstrap.py demo      install into .venv and open the samples
python3 packaging/bootstrap.py test      install and run the tests; further arguments go to pytest
python3 packaging/bootstrap.py lowest    run a few tests on the lowest versions that pyproject.toml allows
python3 packaging/bootstrap.py libraries audit and guard the real OpenAI Agents SDK and LangGraph
python3 packaging/bootstrap.py lint      check style, formatting, types and imports
python3 packaging/bootstrap.py bundle    build the standalone bundle in dist/, and try it
"""

from __future__ import annotations

import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
SAMPLES = Path("resources", "samples")
OLDEST = (3, 11)
QUICK = (  # the terminal, the books, the guard, the ledger, the window and every export
    "tests/books",
    "tests/cli/test_verbs.py",
    "tests/guard/test_decorator.py",
    "tests/signoff/test_stored.py",
    "tests/signoff/test_signatures.py",
    "tests/test_models.py",
    "tests/ui/test_export.py",
    "tests/ui/test_theme.py",
)
OF_CLIENTS = ("tests/guard/test_server.py", "tests/workbench/trials/test_calls.py")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: str | Path, quiet: bool = False) -> int:
    sink = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=sink, stderr=sink)
    except OSError as error:
        if not quiet:
            say(f"{command[0]} could not be run: {error.strerror}.")
        return 127


def program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def install_system_packages(command: list[str]) -> bool:
    """As root, or through a sudo that asks for no password. Otherwise the user gets the line to paste."""
    is_root = os.geteuid() == 0
    if is_root or run("sudo", "-n", "true", quiet=True) == 0:
        start = [*([] if is_root else ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive"]
        say(f"Installing system packages: {' '.join(command)}")
        if command[0] == "apt-get":
            run(*start, "apt-get", "update", "-q", quiet=True)
        if run(*start, *command) == 0:
            return True
    say(f"Some system packages are missing. Install them with:\n\n    sudo {' '.join(command)}\n")
    return False


def prepare_qt(x11: bool | None) -> bool:
    """Whether Qt can start. Fonts are installed too, but their lack does not stop it."""
    libraries = runpy.run_path(str(ROOT / "ui" / "libraries.py"))
    missing, no_fonts = libraries["missing_libraries"](x11), not libraries["has_fonts"]()
    if missing or no_fonts:
        if command := libraries["install_command"](missing, no_fonts):
            install_system_packages(command)
        elif missing:
            say(f"Qt needs these libraries. Install the packages that hold them: {', '.join(missing)}.")
    return not libraries["missing_libraries"](x11)


def create(venv: Path) -> None:
    python = program(venv, "python")
    if run(python, "-c", f"import pip, sys; sys.exit(sys.version_info < {OLDEST})", quiet=True) == 0:
        return
    # Debian and Ubuntu package the part of Python that this needs separately.
    if run(sys.executable, "-c", "import ensurepip", quiet=True) and shutil.which("apt-get"):
        package = "python{}.{}-venv".format(*sys.version_info)
        if not install_system_packages(["apt-get", "install", "-y", package]):
            sys.exit(2)
    say(f"Creating {venv}")
    if run(sys.executable, "-m", "venv", venv) or run(python, "-m", "pip", "--version", quiet=True):
        sys.exit(f"{venv} could not be set up. If it was there before, remove it and try again.")


def pip_install(venv: Path, *wanted: str) -> None:
    pip = (program(venv, "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    say("Installing. The first time takes a minute or two.")
    wheels = ("--only-binary", ":all:", "--no-binary", "ofxparse")  # it has no wheel, and is plain Python
    if run(*pip, *wheels, "--constraint", "constraints.txt", *wanted) == 0:
        return
    say("The tested versions could not be installed here. Trying the newest that fit.")
    if run(*pip, "--prefer-binary", *wanted):
        sys.exit("The installation failed; pip has said why above.")


def install(extra: str = "") -> None:
    """Into .venv, unless it has been done already for these same requirements."""
    create(VENV)
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    mark = hashlib.sha256(recipe + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extra or 'base'}"
    if not stamp.is_file() or stamp.read_text() != mark:
        pip_install(VENV, "--editable", f".[{extra}]" if extra else ".")
        stamp.write_text(mark)


def demo(arguments: list[str]) -> int:
    install()
    has_qt, window = prepare_qt(None), program(VENV, "handover-inspector")
    if has_qt and runpy.run_path(str(ROOT / "ui" / "libraries.py"))["has_display"]():
        return run(window, "--demo", *arguments)
    books = ("--record", SAMPLES / "books" / "approvals.csv", "--master", SAMPLES / "books" / "master.csv")
    # The samples hold faults on purpose, so the audit's status of 1 is the right one.
    if run(program(VENV, "handover"), "audit", SAMPLES, *books) != 1:
        return 2
    if not has_qt:
        say("That is the demo's audit. The window needs the system packages named above it.")
        return 2
    if "--screenshot" in arguments:
        return run(window, "--demo", *arguments)
    picture = ROOT / "demo.png"
    if not (status := run(window, "--demo", "--screenshot", picture, *arguments)):
        say(f"There is no display, so that is the demo's audit, and a picture of the window is in {picture}")
    return status


def test(arguments: list[str]) -> int:
    install("test")
    if not prepare_qt(x11=shutil.which("Xvfb") is not None):
        return 2
    return run(
        program(VENV, "python"), "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "8", *arguments
    )


def lowest_versions(with_clients: bool = False) -> list[str]:
    """What the product needs, each at its lower bound, and the test tools as they come.

    The MCP and OpenAI packages need newer versions of the rest, so `with_clients` holds only those two down.
    """
    import tomllib  # not at the top, since an older Python must get as far as being told so

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    tools = [need for need in extras["test"] if not need.startswith(project["name"])]
    needs = extras["mcp"] + extras["openai"] if with_clients else project["dependencies"] + extras["postgres"]
    held = [re.sub(r"^([^;]*?)>=", r"\1==", need) for need in needs]
    return held + tools + (project["dependencies"] if with_clients else [])


def lowest(arguments: list[str]) -> int:
    status = on_lowest("lowest", lowest_versions(), arguments or list(QUICK))
    if status or arguments:
        return status
    return on_lowest("lowest-clients", lowest_versions(with_clients=True), list(OF_CLIENTS))


def on_lowest(name: str, versions: list[str], tests: list[str]) -> int:
    create(venv := ROOT / "build" / name)
    python = program(venv, "python")
    installing = ("--quiet", "--disable-pip-version-check", "--no-compile", "--prefer-binary")
    if run(python, "-m", "pip", "install", *installing, *versions) or not prepare_qt(x11=False):
        return 2
    # An old library's warnings about a newer one are not ours to mend.
    return run(python, "-m", "pytest", "-q", "-W", "ignore::DeprecationWarning", *tests)


def libraries(arguments: list[str]) -> int:
    """In an environment of their own, since they pin much that the product leaves free."""
    create(venv := ROOT / "build" / "libraries")
    python = program(venv, "python")
    installing = ("--quiet", "--disable-pip-version-check", "--no-compile", "--prefer-binary")
    if run(python, "-m", "pip", "install", *installing, "--editable", ".[test,libraries]"):
        return 2
    # Without this, a library that failed to import would only skip its test.
    return run(python, "-c", "import agents, langgraph.graph") or run(
        python, "-m", "pytest", "-q", "tests/libraries", *arguments
    )


def lint(_: list[str]) -> int:
    install("dev")
    checks = (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy",), ("lint-imports",))
    statuses = [run(program(VENV, name), *arguments) for name, *arguments in checks]
    return 1 if any(statuses) else 0


def bundle(_: list[str]) -> int:
    """From an environment of its own, so that no development tool can slip into the bundle."""
    venv = ROOT / "build" / "venv"
    create(venv)
    pip_install(venv, ".[postgres]", "pyinstaller")
    if not prepare_qt(x11=True):
        return 2
    python, dist = program(venv, "python"), ROOT / "dist"
    building = ("--noconfirm", "--clean", "--log-level", "WARN", "--distpath", dist)
    status = run(program(venv, "pyinstaller"), *building, ROOT / "packaging" / "bundle.spec")
    return status or run(python, ROOT / "packaging" / "smoke.py", dist / "handover-inspector")


def main() -> int:
    verbs = {verb.__name__: verb for verb in (demo, test, lowest, libraries, lint, bundle)}
    if sys.version_info < OLDEST:
        say("Handover Inspector needs Python 3.11 or newer, and this is {}.{}.".format(*sys.version_info))
        return 2
    if len(sys.argv) < 2 or sys.argv[1] not in verbs:
        say(__doc__)
        return 0 if sys.argv[1:] in (["-h"], ["--help"]) else 2
    try:
        return verbs[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
