import configparser
import runpy
import shutil
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement

from inspector import __version__

ROOT = Path(__file__).parents[2]
DESKTOP = ROOT / "packaging/linux/applications/handover-inspector.desktop"
METAINFO = ROOT / "packaging/linux/metainfo/app.handover_inspector.inspector.metainfo.xml"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize(
    "command",
    [
        ("desktop-file-validate", DESKTOP),
        ("appstreamcli", "validate", "--no-net", METAINFO),
        ("actionlint", ROOT / ".github/workflows/build.yml"),
    ],
    ids=lambda command: command[0],
)
def test_each_file_passes_its_validator(command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    # Newer AppStream asks for a homepage, and the project has no address of its own to give.
    complaints = [line for line in result.stdout.splitlines() if line.startswith(("E:", "W:"))]
    only_homepage = complaints and all("url-homepage-missing" in line for line in complaints)
    assert result.returncode == 0 or only_homepage, result.stdout + result.stderr


def test_the_desktop_files_name_what_is_shipped():
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(DESKTOP, "utf-8")
    about = ElementTree.parse(METAINFO)
    assert entry["Desktop Entry"]["Exec"].split()[0] in PROJECT["gui-scripts"]
    assert (ROOT / "resources/icons" / f"{entry['Desktop Entry']['Icon']}.svg").is_file()
    assert about.findtext("launchable") == DESKTOP.name
    assert about.find("releases/release").get("version") == __version__


def test_pins_fit_the_requirements_and_leave_other_pythons_and_platforms_free():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = {pin.name.lower().replace("_", "-"): pin for pin in map(Requirement, lines[2:])}
    for need in map(Requirement, PROJECT["dependencies"]):
        (pinned,) = pins[need.name.lower()].specifier
        assert pinned.operator == "=="
        assert need.specifier.contains(pinned.version)
    for pin in pins.values():
        assert pin.url is None
        assert not pin.marker.evaluate({"python_version": "3.14", "sys_platform": "linux"})
        assert not pin.marker.evaluate({"python_version": "3.11", "sys_platform": "win32"})


def test_the_notices_cover_indirect_needs_and_the_lgpl_but_no_test_tool():
    notices = runpy.run_path(str(ROOT / "packaging/notices.py"))["notices"]()
    listed = notices.split("Python packages")[1].split("LGPL-3.0\n")[0].lower()
    assert all(f"\n{name} " in listed for name in ("shiboken6", "numpy", "bcrypt", "psycopg"))
    assert "pytest" not in listed
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
    assert "NumPy Developers" in notices
