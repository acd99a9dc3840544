import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.helpers import ROOT
from tests.inputs.reading import written

READER = """
import sys
from pathlib import Path
from pipelines.sources.tables.text import utf8_copy

with utf8_copy(Path(sys.argv[1]), "utf-8") as copy:
    print(copy, flush=True)
    sys.stdin.read()
"""


def test_a_killed_readers_copy_is_removed_by_the_next_and_a_live_one_is_kept(tmp_path):
    orders = written(tmp_path / "orders.csv", "user_id,item_id\nu,1\n")
    (temporary := tmp_path / "tmp").mkdir()

    @contextmanager
    def reading():
        with subprocess.Popen(
            [sys.executable, "-c", READER, orders],
            cwd=ROOT,
            env=os.environ | {"TMPDIR": str(temporary)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            yield process, Path(process.stdout.readline().strip())

    with ExitStack() as stack:
        (killed, left), (_, in_use) = (stack.enter_context(reading()) for _ in range(2))
        killed.kill()
        killed.wait()
        assert left.exists()
        stack.enter_context(reading())
        assert not left.exists()
        assert in_use.exists()
    assert not list(temporary.iterdir())


def test_nothing_is_removed_while_it_is_open_as_windows_refuses_that(tmp_path):
    code = """
import os, sys, psutil
from pipelines.scratch import scratch_folder

def refuse_open_files(event, arguments):
    if event == "shutil.rmtree":
        for file in psutil.Process().open_files():
            if file.path.startswith(os.path.join(arguments[0], "")):
                raise PermissionError(f"{file.path} is open")

sys.addaudithook(refuse_open_files)
with scratch_folder():
    pass
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, check=True
    )
    assert (done.stderr, list(tmp_path.iterdir())) == (b"", [])
