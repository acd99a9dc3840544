"""The Given-N split, and the exclude and catalogue rules."""

from collections import Counter
from random import Random

import pytest

from recsys.errors import Problem
from tests.evaluation.splitting import seeded, swap_what_fold_0_hides
from tests.helpers import Project, random_items, random_pairs

TRAINING = """
    select fold, user_id, item_id
    from training join users using (user_code) join catalogue using (item_code)
"""
LISTS = "from recommendations order by all"


def test_the_split_is_the_documented_function_of_ids_and_seed(project):
    project.configure(protocol={"min_train": 7, "seed": 5})
    pairs, expected = random_pairs(), set()
    for user, count in Counter(user for user, _ in pairs).items():
        own = sorted((i for u, i in pairs if u == user), key=lambda i: seeded(5, "pair", user, i))
        if count >= 9:
            expected |= {(seeded(5, "fold", user) % 3, user, item) for item in own[:2]}
    assert 0 < len(expected) < 80
    assert set(project.built("hidden")) == expected


def test_a_fold_trains_on_all_but_its_own_hidden_pairs(project):
    hidden = set(project.built("hidden"))
    everything = {(fold, *pair) for fold in range(3) for pair in random_pairs()}
    assert sorted(project.built("training", TRAINING)) == sorted(everything - hidden)


def test_a_repeated_pair_is_one_pair_on_one_side(project):
    expected = project.built("hidden"), sorted(project.built("training", TRAINING))
    rows = [(*pair, rating) for pair in random_pairs() for rating in (1, 5, 5)]
    project.write_pairs(rows, ["user_id", "item_id", "stars"])
    project.configure(interactions={"rating": "stars", "min_rating": 4})
    assert (project.built("hidden"), sorted(project.built("training", TRAINING))) == expected


@pytest.mark.slow
def test_row_order_threads_and_hash_seed_change_nothing(project, tmp_path):
    project.configure(recommenders={"upa": {"algorithm": "upa"}, "luck": {"algorithm": "random"}})
    project.run()
    other = Project(tmp_path / "other").configure(**project.settings)
    other.write_pairs(Random(0).sample(random_pairs(), len(random_pairs())))
    other.write_items(random_items()[::-1])
    other.process(env={"PYTHONHASHSEED": "7", "NUMBA_NUM_THREADS": "1"}).communicate()
    for query in (LISTS, "from hidden order by all"):
        assert other.rows(query) == project.rows(query)


def test_a_folds_lists_do_not_depend_on_what_it_hides(project):
    project.configure(recommenders={name: {"algorithm": name} for name in ("upa", "popular")})
    lists = "select * exclude (hit) from recommendations where fold = 0 order by all"
    before = project.built("recommendations", lists)
    swap_what_fold_0_hides(project, random_pairs(), items=30)
    assert project.built("recommendations", lists) == before


@pytest.mark.parametrize(
    ("exclude", "lists_liked", "lists_disliked"),
    [(None, False, False), ("trained", False, True), ("nothing", True, True)],
)
def test_exclude(project, exclude, lists_liked, lists_disliked):
    ratings = {pair: 1 if n % 4 == 0 else 5 for n, pair in enumerate(random_pairs())}
    project.write_pairs([(*pair, r) for pair, r in ratings.items()], ["user_id", "item_id", "r"])
    project.configure(interactions={"rating": "r", "min_rating": 4}, protocol={"exclude": exclude})
    misses = "select user_id, item_id from recommendations where not hit"
    listed = {ratings.get(pair) for pair in project.built("recommendations", misses)}
    assert (5 in listed, 1 in listed) == (lists_liked, lists_disliked)


@pytest.mark.parametrize(("catalogue", "finders"), [(None, [("sup",)]), ("interacted", [])])
def test_only_content_finds_an_unsold_item_and_only_in_the_full_catalogue(
    project, catalogue, finders
):
    project.write_items([*random_items(), random_items()[0] | {"item_id": "unsold"}])
    project.configure(protocol={"catalogue": catalogue})
    query = "select distinct recommender from recommendations where item_id = 'unsold'"
    assert project.built("recommendations", query) == finders


def test_ties_owe_nothing_to_id_order(project):
    order = [item for (item,) in project.built("catalogue", "select item_id from catalogue")]
    assert order == sorted(order, key=lambda item: seeded(0, "item", item))


def test_statistics_by_hand(project):
    project.write_pairs([("u", "i0"), ("u", "i1"), ("u", "i1"), ("u", "i2"), ("v", "i0")])
    (row,) = project.built("dataset_stats")
    assert row == pytest.approx((2, 3, 4, 30, 1.5, 2, 4 / 3, 3, 2, 1, 1, 1 - 4 / 6))


def test_short_histories_are_explained(project):
    project.write_pairs([(f"u{n}", f"i{item}") for n in (1, 2, 5) for item in range(n)])
    project.configure(protocol=None)
    with pytest.raises(Problem, match=r"none of the 3 users .* 20 items.* has 5.* 2 would"):
        project.run()


@pytest.mark.slow
def test_a_cutoff_above_the_catalogue_runs_with_a_warning(project):
    result = project.configure(protocol={"cutoffs": [5, 500]}).cli("run")
    assert result.exit_code == 0
    assert "at K = 500 and above, every list can hold all 30" in result.stdout


def test_a_recommender_that_stops_listing_keeps_none_of_its_old_lists(published):
    published.write_items([item | {"title": "", "tags": []} for item in random_items()])
    published.run(charts=True)
    assert published.rows("select distinct recommender from recommendations") == [("cf",)]
    assert published.rows("select max(map), count(*) from accuracy where recommender = 'sup'") == [
        (0, 2)
    ]
