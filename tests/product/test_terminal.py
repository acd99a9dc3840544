"""What reaches a terminal, and what comes from one."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.helpers import RECSYS, cli

TITLE = "\x1b]0;MARK\x07\x9b\r"
QUERY = "select chr(27) || ']0;MARK' || chr(7) || chr(155) || chr(13) || 'é' as a"


def in_a_terminal(*arguments):
    ours, theirs = pytest.importorskip("pty", reason="Windows has none").openpty()
    shown = b""
    with subprocess.Popen([*RECSYS, *arguments], stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):  # which is how a terminal ends
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_control_characters_are_spelt_out_in_a_terminal_and_exact_in_a_pipe(published):
    command = ["sql", published.file, QUERY, "--format", "csv", "--home", published.home]
    assert r'"\x1b]0;MARK\x07\x9b\x0dé"' in in_a_terminal(*command)
    assert f"{TITLE}é".encode() in cli(*command).stdout_bytes


def test_a_pipe_gets_utf_8_whatever_the_systems_code_page(published):
    code_page = {"PYTHONIOENCODING": "cp1252"}
    with published.process("sql", "select '東京' as a", env=code_page, encoding="utf-8") as process:
        assert "東京" in process.communicate()[0]


def test_an_error_cannot_steer_the_terminal(project):
    project.write_pairs([("u", "i")], ["user_id", f"a{TITLE}b"])
    shown = in_a_terminal("run", project.file, "--home", project.home)
    assert r"a\x1b]0;MARK\x07" in shown
    assert "\x1b]0;" not in shown


def test_ctrl_c_ends_a_query(published):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    result = published.cli("sql", "select sum(hash(range)) from range(1e15::bigint)")
    signal.signal(signal.SIGINT, earlier)
    assert (result.exit_code, result.stderr.split()[0]) == (130, "Interrupted.")
