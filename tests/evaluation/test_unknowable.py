"""Seeded properties of every split and stage: what a fold must not know changes nothing of it."""

from datetime import date, timedelta
from random import Random
from typing import get_args

import pytest

from pipelines.folds.purposes import Purpose
from tests.evaluation.splitting import HEADER, seeded, set_up
from tests.helpers import WORDS, Project, random_items

FIRST, SECOND, END = date(2026, 2, 10), date(2026, 2, 20), date(2026, 3, 2)
ITEMS = [f"i{number}" for number in range(60)]
# It lists by everything that it is given, the matrix's shape included.
SPY = """
from zlib import crc32
import numpy as np

class Spy:
    def fit(self, train, content, events):
        seen = train.shape, train.toarray().tolist(), events.rows(), content.items.rows()
        self.scores = np.random.default_rng(crc32(repr(seen).encode())).random(train.shape)

    def score(self, users):
        return self.scores[users]
"""
LINEUP = {
    "cf": {"algorithm": "user-knn", "tune": {"neighbours": [5, 25]}},
    "sup": {"algorithm": "sup", "tune": {"neighbours": [5, 25]}},
    "ease": {"algorithm": "ease"},
    "next": {"algorithm": "sequence"},
    "words": {"algorithm": "content-ease", "tune": {"l2": [1.0, 10.0]}},
    "look": {"algorithm": "lookalike", "route": "behaviour-first"},
    "trend": {"algorithm": "trending", "tune": {"half_life_days": [3.0, 30.0]}},
    "again": {"algorithm": "buy-again"},
    "luck": {"algorithm": "random"},
    "spy": {"algorithm": "spy.py:Spy"},
    "both": {"algorithm": "hybrid", "of": ["cf", "sup", "next", "look", "trend"]},
}


def shop(seed):
    """Each user has a taste, so that there is something for tuning and the hybrid to learn."""
    rng = Random(seed)
    return [
        (f"u{user}", f"i{item}", rng.choice([1, 5, 5, 5]), day(rng, date(2026, 1, 1), END))
        for user in range(60)
        for item in (
            rng.randrange(60) if rng.random() < 0.3 else rng.randrange(15) * 4 + user % 4
            for _ in range(24)
        )
    ]


def day(rng, start, end):
    return start + timedelta(rng.randrange((end - start).days))


def outcome(folder, split, rows, *, items=None, **protocol):
    """Return the trials, and the lists by stage, purpose, fold, recommender and user or item."""
    project = set_up(Project(folder), split, rows, **protocol)
    (folder / "spy.py").write_text(SPY)
    project.configure(recommenders=None).configure(recommenders=LINEUP, **(items or {}))
    lists = {}
    with project.start() as run:
        build = run.build
        trials = build.ensure_sound("trials") and build.db.rows("from trials order by all")
        build.ensure_sound("shipped")
        tables = {name for name in build.plan.steps if name.rpartition(".")[2].startswith("lists_")}
        named = f"select * replace ({list(get_args(Purpose))}[purpose + 1] as purpose)"
        sources = {name: f"{named} from {name}" for name in tables if build.ensure_sound(name)}
        sources["filled"] = "select recommender as purpose, * from everyone.filled_lists"
        for name, source in sources.items():
            for purpose, fold, user, entries in build.db.rows(
                f"""
                select purpose, fold, if(purpose = 'alike', cue.item_id, user_id),
                    list((listed.item_id, score) order by rank)
                from ({source}) join catalogue as listed using (item_code)
                left join users using (user_code)
                left join catalogue as cue on user_code = cue.item_code
                group by all
                """
            ):
                lists[name, purpose, fold, user] = entries
        hidden = build.db.rows(
            "select fold, user_id, item_id from held_out "
            "join users using (user_code) join catalogue using (item_code)"
        )
    assert len(trials) >= 6
    return trials, lists, set(hidden)


def assert_same(before, after, fold=0):
    """Who gets a test list may differ; what anyone's list holds may not."""
    assert after[0] == before[0]
    for key in {key for key in [*before[1], *after[1]] if key[0].startswith("validation.")}:
        assert after[1].get(key) == before[1].get(key), key
    shared = [key for key in before[1].keys() & after[1].keys() if key[2] == fold]
    assert {key[0] for key in shared} >= {"lists_spy", "lists_both", "lists_sup", "lists_luck"}
    for key in shared:
        assert after[1][key] == before[1][key], key


def disturbed(rng, rows, start, end):
    """Delete some rows, change or re-date others, and add some of new users and items."""
    found = []
    for user, item, stars, when in rows:
        found += rng.choice(
            [
                [],
                [(user, rng.choice(ITEMS), stars, when)],
                [(user, item, 6 - stars, when)],
                [(user, item, stars, day(rng, start, end))],
                [(user, item, stars, when), (f"new{user}", item, 5, when)],
            ]
        )
    return found


def in_rows(rows):
    """Give each row its item's words, for a study that has no items file."""
    return [(*row, " ".join(Random(row[1]).sample(WORDS, 4))) for row in rows]


@pytest.mark.parametrize(
    ("seed", "protocol"),
    [(0, {}), (1, {"repeats": True}), (2, {"catalogue": "interacted", "max_test_users": 40})],
)
def test_under_time_nothing_from_a_windows_start_on(tmp_path, seed, protocol):
    rng, rows = Random(seed), shop(seed)
    protocol = protocol | {"dates": [str(FIRST), str(SECOND)]}
    before = outcome(tmp_path / "before", "time", rows, **protocol)
    for fold, start in enumerate([FIRST, SECOND]):
        future = disturbed(rng, [row for row in rows if row[3] >= start], start, END)
        future += [(f"u{n}", f"unheard of {n % 7}", 5, start) for n in range(30)]
        changed = [row for row in rows if row[3] < start] + future
        assert_same(before, outcome(tmp_path / str(fold), "time", changed, **protocol), fold)


def test_under_time_not_even_the_words_of_items_yet_to_be_seen(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.evaluation.splitting.HEADER", [*HEADER, "words"])
    own = {"items": None, "interactions": {"attributes": ["words"]}}
    later = [(f"u{n}", f"unheard of {n % 20}", 5, SECOND) for n in range(60)]
    before, after = (
        outcome(tmp_path / name, "time", in_rows(rows), items=own, dates=[str(FIRST), str(SECOND)])
        for name, rows in [("before", shop(3)), ("after", shop(3) + later)]
    )
    assert_same(before, after)
    assert_same(before, after, fold=1)


@pytest.mark.parametrize("repeats", [False, True])
def test_under_last_nothing_from_a_users_last_item_on(tmp_path, repeats):
    past, outcomes = shop(4), []
    for seed in (0, 1):
        rng, rows = Random(seed), list(past)
        for user in sorted({row[0] for row in past}):
            unseen = sorted(set(ITEMS) - {row[1] for row in past if row[0] == user})
            when = END + timedelta(rng.randrange(30))
            rows += [(user, item, 5, when) for item in rng.sample(unseen, rng.randint(1, 3))]
            rows.append((user, rng.choice(unseen), 1, when + timedelta(1)))
        outcomes.append(outcome(tmp_path / str(seed), "last", rows, repeats=repeats))
    assert outcomes[0][2] != outcomes[1][2]
    assert_same(*outcomes)


def test_under_files_nothing_in_the_test_file(tmp_path):
    rows, (start, end) = shop(5), (date(2026, 2, 1), date(2026, 3, 1))
    test = [row for row in rows if row[3].month == 2]
    changed = [row for row in rows if row not in test] + disturbed(Random(5), test, start, end)
    assert_same(outcome(tmp_path / "a", "files", rows), outcome(tmp_path / "b", "files", changed))


def test_under_cold_items_nothing_about_a_folds_own_items(tmp_path):
    rows = shop(6)
    before = outcome(tmp_path / "before", "cold-items", rows)
    cold = {item for fold, _, item in before[2] if fold == 0}
    own = disturbed(Random(6), [row for row in rows if row[1] in cold], date(2026, 1, 1), END)
    changed = [row for row in rows if row[1] not in cold] + [row for row in own if row[1] in cold]
    assert_same(before, outcome(tmp_path / "after", "cold-items", changed))


def test_under_given_nothing_about_a_folds_hidden_pairs(tmp_path):
    rng, rows = Random(7), shop(7)
    before = outcome(tmp_path / "before", "given", rows)
    hidden = {(user, item) for fold, user, item in before[2] if fold == 0}
    changed, taken = [row for row in rows if row[:2] not in hidden], {row[:2] for row in rows}
    for user, item in sorted(hidden):
        # An item with a lower hash is hidden in its turn.
        free = [other for other in ITEMS if (user, other) not in taken]
        other = min([item, *free], key=lambda it, user=user: seeded(0, "pair", user, it))
        taken.add((user, other))
        changed += [(user, other, 5, day(rng, FIRST, END)) for _ in range(rng.randint(1, 3))]
    after = outcome(tmp_path / "after", "given", changed)
    assert after[2] != before[2]
    assert_same(before, after)


@pytest.mark.parametrize("split", ["time", "last"])
def test_row_order_changes_nothing(tmp_path, split):
    rows = shop(8)
    shuffled = Random(0).sample(rows, len(rows))
    assert outcome(tmp_path / "a", split, rows) == outcome(tmp_path / "b", split, shuffled)


@pytest.mark.parametrize("split", ["given", "time", "last", "cold-items", "files"])
def test_live_lists_know_everything_and_owe_nothing_to_the_split(tmp_path, split):
    rows, lists = shop(9), []
    for name, own in [("own", split), ("plain", "given")]:
        project = set_up(Project(tmp_path / name), own, Random(name).sample(rows, len(rows)))
        project.write_items(random_items(items=60))
        project.configure(recommenders={"trend": {"algorithm": "trending"}})
        lists.append(project.cli("export", "live", "--recommender", "cf").stdout)
    assert lists[0] == lists[1]
    assert lists[0].count("\n") == 1 + 60 * 10
