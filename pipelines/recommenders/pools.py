"""Gathers what a hybrid's members list, and has every member score every pair of it.

A member scores in one or more ways: as it is, and then in its algorithm's `views`. A pool's scores
have a row for each member's first way, and after those a row for each further way.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipelines.folds.purposes import Stage
from pipelines.folds.rankings import read_ranking
from pipelines.folds.tasks import Task, read_tasks
from pipelines.recommenders.job import Job
from pipelines.scratch import scratch_folder
from recsys.hybrid import POOLED_DEPTH, Pool
from recsys.matrices import Floats, Ints
from recsys.topk import Ranking


@dataclass(frozen=True)
class Pools:
    """One pool for each of a stage's tasks."""

    tasks: list[Task]
    pools: list[Pool]
    owners: Ints
    """For each row of the pools' scores, the member that gave it."""


def kept_pools(job: Job, members: Sequence[str], stage: Stage) -> Pools:
    """Return a stage's pools. They are made once a run, for the hybrid's lists and its workings."""
    return job.build.once(Pools, (job.name, stage), lambda: _scored_pools(job, members, stage))


def live_pools(job: Job, members: Sequence[str]) -> Iterator[Pool]:
    """Yield the job's pools one at a time. Scores wait on disk, so each member fits once."""
    with scratch_folder() as folder:
        files = [Path(folder, f"{number}.npz") for number in range(len(members))]
        listed = (_listed(job, members, task) for task in job.tasks)
        scored = _pair_scores(job, members, "live", job.tasks, listed)
        for file, ways in zip(files, scored, strict=True):
            np.savez(file, *(np.array(of_task, np.float32) for of_task in zip(*ways, strict=True)))
        for number, task in enumerate(job.tasks):
            by_member = [_stored(file, number) for file in files]
            first = [scores[:1] for scores in by_member]
            further = [scores[1:] for scores in by_member]
            yield replace(_listed(job, members, task), scores=np.vstack(first + further))


def members_lists(job: Job, members: Sequence[str], task: Task, depth: int) -> list[Ranking]:
    tables = (job.colleagues.lists_table(name, task.stage) for name in members)
    return [read_ranking(job.build, table, task, depth) for table in tables]


def _scored_pools(job: Job, members: Sequence[str], stage: Stage) -> Pools:
    tasks = job.build.load(read_tasks, stage)
    listed = [_listed(job, members, task) for task in tasks]
    first, further, owners = [], [], list(range(len(members)))
    for member, ways in enumerate(_pair_scores(job, members, stage, tasks, listed)):
        if ways:
            first.append(ways[0])
        else:  # it has only its lists, and so only the scores in those
            first.append([pool.scores[member] for pool in listed])
        for way in ways[1:]:
            further.append(way)
            owners.append(member)
    pools = [
        replace(pool, scores=np.array(scores, np.float32))
        for pool, *scores in zip(listed, *first, *further, strict=True)
    ]
    return Pools(tasks, pools, np.array(owners))


def _listed(job: Job, members: Sequence[str], task: Task) -> Pool:
    return Pool.of(job.ordered(task), members_lists(job, members, task, POOLED_DEPTH))


def _pair_scores(
    job: Job, members: Sequence[str], stage: Stage, tasks: list[Task], pools: Iterable[Pool]
) -> Iterator[list[list[Floats]]]:
    """Yield each member's scores of the pools' pairs: in each of its ways, for each task."""
    asking = [
        replace(task, fold=replace(task.fold, pairs=pool.cells()))
        for task, pool in zip(tasks, pools, strict=True)
    ]
    for name in members:
        own = replace(job, name=name, stage=stage, only=asking)
        yield job.colleagues.tuned(job.build, name).pair_scores(own)
        own.fits.clear()


def _stored(file: Path, place: int) -> Floats:
    """Return one member's scores for one task, as ways x pairs."""
    with np.load(file) as arrays:
        return arrays[f"arr_{place}"]
