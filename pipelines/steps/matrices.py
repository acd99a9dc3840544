"""The folds and the content, as recommenders take them. Hidden pairs are never read here."""

import numpy as np

from pipelines.study.options import Text
from pipelines.warehouse.build import Build
from recsys.content import Content
from recsys.harness import Fold
from recsys.matrices import Csr


def read_content(build: Build, text: Text) -> Content:
    items = "select items.* exclude (item_id) from items join catalogue using (item_id)"
    return Content(build.db.frame(f"{items} order by item_code"), text.words_to_drop())


def read_folds(build: Build) -> dict[int, Fold]:
    db = build.db
    shape = db.value("select count(*) from users"), db.value("select count(*) from catalogue")
    ones = np.ones(db.value("select count(*) from feedback"), np.float32)
    ones.flags.writeable = False

    def pairs(relation: str, fold: int) -> Csr:
        rows, columns = db.arrays(
            f"select user_code, item_code from {relation} where fold = {fold}"
        )
        matrix = Csr((ones[: len(rows)], (rows, columns)), shape=shape)
        matrix.data = ones[: matrix.nnz]  # shared between folds, which halves their memory
        return matrix

    def read(fold: int) -> Fold:
        (users,) = db.arrays(f"select user_code from test_users where fold = {fold} order by all")
        (items,) = db.arrays(f"select item_code from candidates where fold = {fold}")
        candidates = np.bincount(items, minlength=shape[1]) > 0
        return Fold(pairs("training", fold), users, pairs("excluded", fold), candidates)

    return {fold: read(fold) for fold in db.values("select fold from folds order by fold")}
