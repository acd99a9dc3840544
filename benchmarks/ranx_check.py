"""Checks a study's published accuracy against ranx. Needs the `bench` extra.

python benchmarks/ranx_check.py recsys-results/movielens-1m/results.duckdb cf sup upa
"""

import sys

import ranx

from pipelines.warehouse.database import Database

METRICS = ["map", "ndcg", "precision", "recall", "hit_rate"]
TOLERANCE = 1e-9


def by_user(rows):
    found = {}
    for user, item, value in rows:
        found.setdefault(user, {})[item] = value
    return found


def largest_difference(db, recommender):
    lists = "select user_id, item_id, 1 / rank from recommendations where recommender = ?"
    hidden = ranx.Qrels(by_user(db.rows("select user_id, item_id, 1 from hidden")))
    run = ranx.Run(by_user(db.rows(lists, recommender)))
    # ranx divides AP by the hidden items, and we by min(K, hidden items).
    most_hidden = db.value("select max(hidden) from test_users")
    ours = {
        f"{metric}@{row['k']}": row[metric]
        for row in db.records("from accuracy where recommender = ?", recommender)
        for metric in METRICS
        if metric != "map" or row["k"] >= most_hidden
    }
    theirs = ranx.evaluate(hidden, run, list(ours), make_comparable=True)
    return max(abs(ours[name] - theirs[name]) for name in ours)


def main(path, *recommenders):
    with Database(path, read_only=True) as db:
        if db.value("select count(*) > count(distinct user_code) from test_users"):
            sys.exit("ranx takes one list a user, and here some users are in several folds")
        differences = {name: largest_difference(db, name) for name in recommenders}
    for name, difference in differences.items():
        print(f"{name}: the largest difference from ranx is {difference:.1e}")
    sys.exit(int(max(differences.values()) > TOLERANCE))


if __name__ == "__main__":
    main(*sys.argv[1:])
