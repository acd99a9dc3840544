"""Makes steps two at a time, as those of a small study leave cores idle."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice

import psutil

from pipelines.warehouse.build import Build
from pipelines.warehouse.database import OutOfMemory
from pipelines.warehouse.step import Plan, Step
from recsys.errors import Problem
from recsys.machine import has_two_threads, numpy_on_one_thread, pair_of_threads

_MOST_ROWS = 2_000_000  # with more, one step keeps the cores busy, and two might not fit
_LEAST_FREE_BYTES = 4e9
_LIBRARIES = "(libraries)"  # awaited as if it were a step


def work_ahead(build: Build) -> None:
    """Make what steps it can. It only saves time: the caller still ensures each step in turn.

    So a refusal is left for the caller to meet, in the usual order and with all the memory.
    """
    if not build.plan.is_thread_safe:
        return
    for step in build.plan.steps.values():
        if step.layer == "sources":  # these may fetch, or run the user's queries
            build.ensure_sound(step.name)
    is_small = build.db.value("select count(*) from raw_interactions") <= _MOST_ROWS
    if is_small and psutil.virtual_memory().available > _LEAST_FREE_BYTES and has_two_threads():
        with (
            suppress(Problem, MemoryError, OutOfMemory),
            build.twin() as one,
            build.twin() as other,
            numpy_on_one_thread(),
            pair_of_threads() as pool,
        ):
            _make_in_pairs(pool, [one, other])


@dataclass(frozen=True)
class _Task:
    name: str
    needs: set[str]
    do: Callable[[Build], object]


def _make_in_pairs(pool: ThreadPoolExecutor, idle: list[Build]) -> None:
    plan, done = idle[0].plan, set[str]()
    waiting = {task.name: task for task in _tasks(plan)}
    running: dict[Future[object], tuple[str, Build]] = {}
    while True:
        ready = (task for task in waiting.values() if task.needs <= done)
        for task in list(islice(ready, len(idle))):
            del waiting[task.name]
            build = idle.pop()
            if task.name in plan.steps:
                build.announce(task.name)  # the watcher is told on this thread alone
            running[pool.submit(task.do, build)] = task.name, build
        if not running:
            return
        for finished in wait(running, return_when=FIRST_COMPLETED).done:
            finished.result()
            name, build = running.pop(finished)
            done.add(name)
            idle.append(build)


def _tasks(plan: Plan) -> Iterator[_Task]:
    """Yield the most urgent first. Checks that only warn are left to fill gaps."""
    yield _Task(_LIBRARIES, set(), lambda build: _import_libraries())
    yield _Task("(scikit-learn)", {_LIBRARIES}, lambda build: import_module("recsys.scikit"))
    for step in _most_awaited_first(plan):
        yield _Task(step.name, _needs(plan, step), partial(Build.ensure_sound, name=step.name))
    for check in plan.checks:
        needs = {check.step, *check.deps}
        yield _Task(f"({check.name})", needs, partial(Build.problems, check=check))


def _import_libraries() -> None:
    """Steps import these when they need them, and must not race each other or scikit-learn."""
    for module in ("recsys.kernel", "scipy.linalg", "scipy.special"):
        import_module(module)


def _needs(plan: Plan, step: Step) -> set[str]:
    """Return the steps that it waits for, those that its blocking checks read among them."""
    needs = {*step.deps}
    if step.language != "sql" and step.layer not in ("settings", "sources"):
        needs.add(_LIBRARIES)
    for check in plan.checks_on(step.name):
        if check.blocking:
            needs.update(check.deps)
    if step.name in plan.last:
        needs.update(plan.steps.keys() - plan.last)
    return needs - {step.name}


def _most_awaited_first(plan: Plan) -> list[Step]:
    """Go by the longest chain of steps after each, so that the others are left to fill gaps.

    Among equals, one with many deps, such as a hybrid's lists, tends to take longest.
    """
    chains = dict.fromkeys(plan.steps, 0)
    for step in reversed(list(plan.steps.values())):
        for dep in step.deps:
            chains[dep] = max(chains[dep], chains[step.name] + 1)
    return sorted(plan.steps.values(), key=lambda step: (-chains[step.name], -len(step.deps)))
