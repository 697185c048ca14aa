import os
import signal
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty", reason="needs a POSIX terminal")

REHEARSE = [sys.executable, "-m", "inspector.cli", "rehearse", "--chains"]


def test_long_work_shows_itself_at_a_terminal_and_stops_cleanly(tmp_path):
    screen, terminal = pty.openpty()
    command = [*REHEARSE, "900000", "-o", tmp_path / "run.log"]
    with subprocess.Popen(
        command, stderr=terminal, stdout=subprocess.PIPE, env={**os.environ, "TERM": "xterm"}
    ) as run:
        os.close(terminal)
        shown = b""
        while b"Ctrl+C stops it" not in shown:
            shown += os.read(screen, 1000)
        run.send_signal(signal.SIGTERM)  # a test that runs in the background inherits an ignored SIGINT
        assert (run.stdout.read(), run.wait()) == (b"", 143)
    os.close(screen)
    assert b"Rehearsing" in shown and not list(tmp_path.iterdir())


def test_a_pipe_gets_no_progress(tmp_path):
    assert (
        subprocess.run([*REHEARSE, "3", "-o", tmp_path / "run.log"], capture_output=True, check=True).stderr
        == b""
    )
