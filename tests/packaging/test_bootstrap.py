"""The script's decisions, with the programs that it runs stood in for. CI runs the real thing."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bootstrap(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("bootstrap", ROOT / "packaging/bootstrap.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    script.ROOT, script.VENV, script.ran, script.failing = tmp_path, tmp_path / ".venv", [], ()
    script.VENV.mkdir()

    def run(*command, quiet=False):
        script.ran.append(line := " ".join(map(str, command)))
        return int(any(word in line for word in script.failing))

    script.run = run
    return script


def installs(script):
    return [line for line in script.ran if " pip install " in line]


def test_it_installs_once_and_again_when_the_requirements_change(bootstrap):
    bootstrap.install()
    bootstrap.install()
    assert len(installs(bootstrap)) == 1
    (bootstrap.ROOT / "constraints.txt").write_text("typer==0.20.0\n")
    bootstrap.install()
    assert len(installs(bootstrap)) == 2


def test_pins_that_cannot_be_met_give_way(bootstrap):
    bootstrap.failing = ["--constraint"]
    bootstrap.install("test")
    assert ["--constraint" in line for line in installs(bootstrap)] == [True, False]


def test_a_failed_installation_stops_and_is_not_remembered_as_done(bootstrap):
    bootstrap.failing = [" pip install "]
    with pytest.raises(SystemExit, match="installation failed"):
        bootstrap.install()
    assert list(bootstrap.VENV.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")
def test_without_the_right_to_install_it_gives_a_line_to_paste(bootstrap, monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    bootstrap.failing = ["sudo -n true"]
    assert not bootstrap.install_system_packages(["apt-get", "install", "-y", "libegl1"])
    assert bootstrap.ran == ["sudo -n true"]
    assert "    sudo apt-get install -y libegl1\n" in capsys.readouterr().err
