"""A small dated shop whose publications come at times of the test's choosing."""

from datetime import datetime, timedelta
from unittest.mock import patch

import numpy as np

from tests.helpers import Project, random_pairs

OPENS = datetime(2024, 3, 1)
HEADER = ("user_id", "item_id", "time", "price", "kind")


def day(number):
    return OPENS + timedelta(number)


class Shop(Project):
    """Its history ends before day 0."""

    def __init__(self, folder, **tables):
        super().__init__(folder)
        rng = np.random.default_rng(0)
        self.events = [
            (*pair, day(-1 - int(rng.integers(40))), 1, "buy") for pair in random_pairs(users=60)
        ]
        self.add()
        self.configure(
            interactions={"time": "time", "value": "price"},
            protocol={"folds": 1, "cutoffs": [3]},
        ).configure(**tables)

    def add(self, *events):
        self.events += events
        self.write_pairs(self.events, HEADER)

    def publish(self, when):
        with patch("pipelines.warehouse.provenance.datetime") as clock:
            clock.now.return_value = when
            self.run()

    def lists(self):
        """Return each user's items, with the side that placed each."""
        found = {}
        for user, item, side in self.rows("select user_id, item_id, side from live_lists"):
            found.setdefault(user, {})[item] = side
        return found

    def report(self):
        return " ".join(self.results.with_name("report.html").read_text("utf-8").split())
