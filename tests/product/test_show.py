"""`recsys show`."""

from tests.helpers import random_pairs


def test_it_shows_a_users_history_hidden_items_and_lists(published):
    ((user, hits),) = published.rows(
        "select user_id, countif(hit) from recommendations where recommender = 'cf' "
        "group by all order by 2 desc, 1 limit 1"
    )
    shown = published.cli("show", user, "--recommender", "cf", "--history", 100).stdout
    _, history, hidden, listed = (part.splitlines() for part in shown.split("\n\n"))

    def ids(lines):
        return [line.rpartition("[")[2].rstrip("]") for line in lines[1:]]

    assert {(item,) for item in ids(hidden)} == set(
        published.rows(f"select item_id from hidden where user_id = '{user}'")
    )
    assert sorted(ids(history) + ids(hidden)) == sorted(i for u, i in random_pairs() if u == user)
    assert [(item, " * " in line) for item, line in zip(ids(listed), listed[1:], strict=True)] == (
        published.rows(
            "select item_id, hit from recommendations "
            f"where (recommender, user_id) = ('cf', '{user}') order by rank"
        )
    )
    assert listed[0].startswith(f"cf (collaborative): {hits} hit")


def test_it_says_why_it_cannot(project):
    project.write_pairs([*random_pairs(), ("brief", "i1")])
    assert "run the study first" in project.cli("show", "u1").stderr
    project.run()
    assert (
        'no user "o\'brien"; its users have ids such as "u' in project.cli("show", "o'brien").stderr
    )
    assert 'user "brief" was not tested' in project.cli("show", "brief").stderr
    assert "bestsellers (" in project.cli("show", "u1", "--recommender", "bestsellers").stdout
    assert 'did you mean "sup"' in project.cli("show", "u1", "--recommender", "supp").stderr
