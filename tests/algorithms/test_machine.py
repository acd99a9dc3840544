from threading import Event, get_ident
from types import SimpleNamespace

import pytest

from recsys.errors import Problem
from recsys.machine import in_blocks, require_memory, two_at_a_time


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 2)


@pytest.mark.parametrize("rows", [0, 1, 65, 50_000])
@pytest.mark.parametrize("steps", [0, 1e7, 1e12])
def test_blocks_cover_each_row_once_in_order(rows, steps):
    assert [row for block in in_blocks(range, rows, steps) for row in block] == list(range(rows))


def test_a_failure_on_another_thread_reaches_the_caller():
    failed, caller = Event(), get_ident()

    def block(start, stop):
        if get_ident() == caller:
            return failed.wait()
        failed.set()
        raise MemoryError

    with pytest.raises(MemoryError):
        in_blocks(block, 100, 1e12)


@pytest.mark.parametrize("tasks", [0, 1, 2, 5])
def test_pairs_keep_their_order(tasks):
    assert list(two_at_a_time(str, range(tasks))) == list(map(str, range(tasks)))


def test_an_interrupt_stops_the_other_task_between_blocks():
    started, never, done = Event(), Event(), []

    def block(start, stop):
        started.set()
        never.wait(0.01)
        done.append(start)

    def task(number):
        if number:
            return in_blocks(block, 4096 * 1000, 1e12)
        started.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(two_at_a_time(task, [0, 1]))
    assert 0 < len(done) < 1000


def test_a_pair_must_fit_in_memory_together(monkeypatch):
    def task(_):
        require_memory(3e9, "it", "use less")

    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=5e9))
    assert list(two_at_a_time(task, [0])) == [None]
    assert list(two_at_a_time(lambda last: last and task(last), [0, 0, 1])) == [0, 0, None]
    with pytest.raises(Problem, match=r"needs about 6\.0 GB"):
        list(two_at_a_time(task, [0, 1]))
