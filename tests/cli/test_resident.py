"""The process that stays between commands must make no difference but speed."""

import fcntl
import os
import pty
import shutil
import signal
import socket
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest

import codewell
from codewell.app import features
from codewell.resident import client
from codewell.settings import Settings
from codewell.settings.server import ServerSettings
from tests.support.running import COMMAND

pytestmark = [
    pytest.mark.one_database,
    pytest.mark.parametrize("variables", [{"CODEWELL_RESIDENT_SECONDS": "60"}]),
]


def residents(cli):
    """Their process ids."""
    folder, found = Path(cli.environment["CODEWELL_HOME"], "run"), []
    for address in sorted(folder.iterdir()) if folder.exists() else ():
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if bytes(address) in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
            except OSError:
                continue
    return found


def wait_until(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return not Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return True


def heed_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a suite that was started with `&` ignores them


@pytest.fixture(autouse=True)
def _no_resident_stays(cli):
    yield
    for pid in residents(cli):
        os.kill(pid, signal.SIGKILL)


def test_it_answers_as_the_command_alone_would(cli, shop, tmp_path):
    def both(*arguments, **options):
        ours, alone = (cli.run(*arguments, **options, CODEWELL_RESIDENT_SECONDS=n) for n in ("60", "0"))
        assert (ours.returncode, ours.stdout, ours.stderr) == (alone.returncode, alone.stdout, alone.stderr)
        return ours

    assert "verify_password" in both("search", "-", cwd=shop.path, stdin="salted hash é\n").stdout
    [pid] = residents(cli)
    assert both("graph", "nothing", "--repo", "shop").returncode == 1
    assert cli.run("search", "x", "--limit", "many").returncode == 2

    shop.write({"shop/new.py": "def refund(): ...\n"})
    assert "refund" in cli.ok("read", "refund", cwd=shop.path / "shop")
    home = Path(cli.environment["CODEWELL_HOME"])
    assert not (home / "codewell.db-wal").exists()  # no connection is left open
    (home / "codewell.db").unlink()
    shutil.rmtree(home / "cache")
    assert "refund" in cli.ok("read", "refund", cwd=shop.path)

    plain = tmp_path / "plain"
    shutil.copytree(shop.path, plain, ignore=shutil.ignore_patterns(".git"))
    assert cli.json("outline", cwd=plain)["snapshots"][0]["commit"] is None
    shutil.copytree(shop.path / ".git", plain / ".git")
    assert cli.json("outline", cwd=plain)["snapshots"][0]["commit"] == shop.head

    main, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 20, 40, 0, 0))
    drawn = {**cli.environment, "TERM": "xterm-256color", "COLUMNS": "", "NO_COLOR": ""}
    drawn = {name: value for name, value in drawn.items() if value}
    subprocess.run([*COMMAND, "graph", "Cart.total"], env=drawn, cwd=shop.path, stdout=terminal, check=True)
    assert b"\x1b[" in os.read(main, 10_000)
    assert residents(cli) == [pid]

    shop.write({"big.py": "#" * 2000})
    assert cli.run("read", "big.py", cwd=shop.path, CODEWELL_MAX_FILE_KB="1").returncode == 1
    assert cli.run("read", "big.py", cwd=shop.path).returncode == 0
    assert len(residents(cli)) == 2 and (home / "run").stat().st_mode & 0o777 == 0o700

    pids = residents(cli)
    shutil.rmtree(home)
    wait_until(lambda: all(map(has_ended, pids)))


def test_it_is_harmless_when_killed_stuck_or_outdated(cli, shop, tmp_path):
    program = tmp_path / "program" / "codewell"
    shutil.copytree(Path(codewell.__file__).parent, program)
    cli.environment, cli.cwd = cli.environment | {"PYTHONPATH": str(program.parent)}, shop.path
    expected = cli.ok("read", "checkout")

    [first] = residents(cli)
    os.kill(first, signal.SIGSTOP)
    assert cli.ok("read", "checkout") == expected
    os.kill(first, signal.SIGKILL)
    assert cli.ok("read", "checkout") == expected

    source = program / "cli" / "terminal.py"
    source.write_text(source.read_text().replace('f"{inert(text)}', 'f"newer {inert(text)}'))
    assert cli.ok("read", "checkout") == f"newer {expected}"


def test_it_leaves_when_its_command_is_interrupted_or_it_is_idle(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        cli.environment |= {
            "CODEWELL_URL": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "CODEWELL_TOKEN": "t",
        }
        command = cli.start("read", "x", "--repo", "theirs", preexec_fn=heed_interrupts)
        with silent.accept()[0]:
            [pid] = residents(cli)
            command.send_signal(signal.SIGINT)
            assert command.wait() == 130
            wait_until(lambda: has_ended(pid))
    assert cli.run("read", "x", "--repo", "theirs", CODEWELL_RESIDENT_SECONDS="1").returncode == 1
    wait_until(lambda: not any(Path(cli.environment["CODEWELL_HOME"], "run").iterdir()))


def test_every_setting_of_a_question_tells_residents_apart(variables):
    sections = (Settings, ServerSettings, *features()["memory"].settings)
    names = [name for section in sections for name in section.__struct_encode_fields__ if name.strip()]
    assert [name for name in names if not name.startswith(client.SETTINGS)] == []
