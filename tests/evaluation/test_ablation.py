"""A recommender on each of its attributes alone."""

from tests.helpers import random_pairs


def test_variants_keep_their_attribute_when_the_attributes_are_tuned(project):
    project.write_pairs(random_pairs(users=90))
    tuned = {"algorithm": "sup", "tune": {"attributes": [["title"], ["tags"]]}, "ablate": True}
    alone = {name: {"algorithm": "sup", "attributes": [name]} for name in ("title", "tags")}
    project.configure(recommenders={"cf": None, "sup": tuned, **alone})
    query = "select recommender, list((fold, user_code, item_code) order by fold, user_code, rank)"
    lists = dict(project.built("lists", f"{query} from lists group by recommender"))
    assert lists["sup_title"] == lists["title"] != lists["tags"] == lists["sup_tags"]
    assert project.built("trials", "select count(*) from trials")[0][0] >= 2
