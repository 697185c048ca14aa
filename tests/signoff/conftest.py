import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.signoff.office import Office


def _absent(what):
    if os.environ.get("CI", "").lower() == "true" and sys.platform == "linux":
        pytest.fail(f"{what} is not installed, and CI must run these tests")
    pytest.skip(f"{what} is not installed")


@pytest.fixture(scope="session")
def ssh_keygen():
    return shutil.which("ssh-keygen") or _absent("OpenSSH's ssh-keygen")


@pytest.fixture(scope="session")
def server():
    """A throwaway PostgreSQL server that listens only on a socket in its own folder. Yields a URL maker."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or _absent("PostgreSQL")
    programs = found[-1].parent
    folder = Path(tempfile.mkdtemp(prefix="pg"))  # a socket's path has to be short
    (folder / "password").write_text("correct-horse")
    user = "postgres" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)

    def run(program, *arguments):
        command = [programs / program, "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-U", "clerk", "-A", "scram-sha-256", "--pwfile", folder / "password", "--no-sync")
    run("pg_ctl", "-o", f"-k {folder} -c listen_addresses=''", "-l", folder / "log", "-w", "start")
    yield (
        lambda database, password="correct-horse": f"postgresql://clerk:{password}@/{database}?host={folder}"
    )
    run("pg_ctl", "-m", "immediate", "-w", "stop")
    shutil.rmtree(folder)


@pytest.fixture
def postgres(server):
    import psycopg

    name = f"ledger_{uuid.uuid4().hex}"
    with psycopg.connect(server("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return server(name)


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    return (
        request.getfixturevalue("postgres") if request.param == "postgresql" else str(tmp_path / "l.sqlite")
    )


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
