"""Runs a `last` study as papers on sequential recommendation do.

The validation item is in a user's history at test time, but no member is fitted on it, and the
hybrid's counts of an item's users leave it out too.

python benchmarks/as_published.py beauty.toml
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pipelines.folds.events import read_steps
from pipelines.folds.tasks import read_fold
from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.watcher import Watcher
from recsys import evidence
from recsys.contract import Fold

ACCURACY = "select recommender, ndcg, recall from accuracy where k = 10 order by ndcg desc"


def main(study):
    with TemporaryDirectory() as home, start_run(locate(study), Path(home), Watcher()) as run:
        build = run.build
        build.ensure_sound("trials")
        earlier = replace(
            read_fold(build, "validation", 0).fold, steps=read_steps(build, "validation", 0)
        )
        training, of_items = Fold.training, evidence._of_items

        def earlier_training(fold, columns=()):
            assert fold.train.shape == earlier.train.shape, "this takes a 5-core data set"
            return training(earlier, columns)

        with (
            patch.object(Fold, "training", earlier_training),
            patch.object(evidence, "_of_items", lambda pool: of_items(replace(pool, fold=earlier))),
        ):
            build.ensure_sound("accuracy")
        for name, ndcg, recall in build.db.rows(ACCURACY):
            print(f"{name:14} nDCG@10 {ndcg:.4f}  Recall@10 {recall:.4f}")


if __name__ == "__main__":
    main(sys.argv[1])
