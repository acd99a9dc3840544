from itertools import pairwise

import pytest

from pipelines.watcher import Watcher
from recsys.errors import Problem


class Listener(Watcher):
    def __init__(self):
        self.said, self.progress = [], []

    def say(self, message):
        self.said.append(message)

    def advance(self, task, done, total):
        self.progress.append((task, done, total))


def pauses(requests):
    return [round(later.time - earlier.time, 3) for earlier, later in pairwise(requests)]


def problem(study, relation="items"):
    with pytest.raises(Problem) as raised:
        study.built(relation)
    return str(raised.value)


def change_content(study, **keys):
    """Change the first [[content]] entry."""
    first, *rest = study.settings["content"]
    return study.configure(content=[first | keys, *rest])


def item(study, item_id):
    with study.start() as run:
        run.build.ensure_sound("items")
        (found,) = run.build.db.records("from items where item_id = ?", str(item_id))
    return found


def statuses(study):
    query = "select status, count(*) from content_status group by all"
    return dict(study.built("content_status", query))
