"""Readers, rival runs, kills and full disks."""

import signal
import subprocess
import sys
import time
from random import Random

import pytest

from recsys.errors import Problem
from tests.helpers import Project, random_pairs

ANALYST = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "reader")
if sys.argv[2] == "writer":
    db.execute("create table notes as select 1")
for _ in sys.stdin:
    print(db.sql("select count(*) from interactions").fetchall(), flush=True)
"""


def snapshot(project):
    return [
        project.rows(f"from {relation} order by all")
        for relation in ("interactions", "hidden", "recommendations", "intersection")
    ]


def at_step(process, wanted):
    """Read a run's progress up to the first line that `wanted` accepts."""
    assert any(wanted(number, line) for number, line in enumerate(process.stderr))


@pytest.mark.slow
@pytest.mark.parametrize("role", ["reader", "writer"])
def test_an_analyst_keeps_their_snapshot_through_a_refresh(published, role):
    if role == "writer":
        published.results.chmod(0o644)  # as root may, without this
    command = [sys.executable, "-c", ANALYST, published.results, role]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as analyst:

        def ask():
            print(file=analyst.stdin, flush=True)
            return analyst.stdout.readline()

        before = ask()
        assert ("open for writing" in published.cli("sql", "from about").stderr) == (
            role == "writer"
        )
        published.write_pairs(random_pairs(1))
        assert published.cli("run").exit_code == 0
        assert ask() == before == f"[({len(random_pairs())},)]\n"
        analyst.kill()
    assert len(published.rows("from interactions")) == len(random_pairs(1))
    assert published.rows("from duckdb_tables() where table_name = 'notes'") == []


@pytest.mark.slow
def test_three_runs_at_once_all_end_well(project):
    with project.start():
        runs = [project.process() for _ in range(3)]
        for run in runs:
            at_step(run, lambda _, line: "Waiting for another run" in line)
    assert all("Report:" in run.communicate()[0] and run.returncode == 0 for run in runs)
    assert project.rows("select publication from about") == [(1,)]


@pytest.mark.slow
def test_sigkill_at_any_moment_leaves_whole_results(project, tmp_path):
    unbroken, expected = Project(tmp_path / "unbroken"), []
    for seed in (0, 1):
        unbroken.write_pairs(random_pairs(seed))
        unbroken.run()
        expected.append(snapshot(unbroken))
    with project.start() as run:
        steps, start = len(run.build.plan.steps), time.monotonic()
        run.publish()
        duration = time.monotonic() - start

    rng = Random(0)
    for moment in range(20):
        old, new = expected[moment % 2], expected[1 - moment % 2]
        project.write_pairs(random_pairs(1 - moment % 2))
        # Half the kills fall among the steps, and half from the start of publishing on.
        step, spread = (rng.randrange(steps), 0.02) if moment % 4 < 2 else (steps, duration)
        with project.process() as process:
            at_step(process, lambda number, _, step=step: number == step)
            time.sleep(rng.uniform(0, spread))
            process.kill()
        assert snapshot(project) in (old, new)
        assert project.results.with_name("report.html").read_text().rstrip().endswith("</html>")
        project.run()
        assert snapshot(project) == new


@pytest.mark.slow
@pytest.mark.parametrize("step", ["raw_interactions", "lists_cf", "results"])
def test_ctrl_c_gives_a_plain_message(project, step):
    project.run()
    before = snapshot(project)
    project.write_pairs(random_pairs(1))
    process = project.process(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    at_step(process, lambda _, line: line.endswith(f": {step}\n"))
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert process.returncode == 130
    assert "Interrupted" in message
    assert "Traceback" not in message
    assert snapshot(project) == before


@pytest.mark.slow
@pytest.mark.parametrize("limit", [20_000, 1_000_000])
def test_a_write_that_fails_gives_a_plain_message(project, limit):
    project.run()
    before = snapshot(project)
    project.write_pairs(random_pairs(1))
    process = project.process_with_full_disk(limit)
    message = process.communicate()[1]
    assert process.returncode == 1
    assert "File too large" in message
    assert "Traceback" not in message
    assert snapshot(project) == before
    project.run()
    assert snapshot(project) != before


def test_a_damaged_private_database_is_made_again(project):
    project.built("hits")
    (database,) = (project.results.parent / "build").glob("*.duckdb")
    database.write_bytes(b"cut short")
    assert "lists_cf" in project.run()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("create or replace view known_events as from due_events", "hidden rows are in their own"),
        ("update lists_cf set rank = 2 where rank = 1", "a gap or a repeat"),
        ("update lists_cf set item_code = 0 where rank = 1", "excluded items"),
        ("delete from user_metrics where user_code = 0", "cf has"),
    ],
)
def test_publishing_checks_the_invariants_itself(project, damage, message):
    project.built("accuracy", damage)
    with pytest.raises(Problem, match=message):
        project.run()
    assert not project.results.exists()


def test_an_input_that_changes_during_a_run_is_not_stored(project):
    with project.start() as run:
        assert run.current() is None
        project.write_pairs(random_pairs(1))
        with pytest.raises(Problem, match="changed during the run"):
            run.publish()
