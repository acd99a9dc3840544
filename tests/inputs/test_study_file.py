import pytest

from pipelines.study.locate import locate
from pipelines.study.study import Study
from tests.helpers import cli


def recommender(**settings):
    return {"recommenders": {"mine": settings}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"protcol": {}}, 'unknown key "protcol"; did you mean "protocol"?'),
        ({"protocol": {"cutofs": [1]}}, 'protocol: unknown key "cutofs"; did you mean "cutoffs"?'),
        ({"protocol": {"cutoffs": [0]}}, "protocol.cutoffs is 0, but it should be greater"),
        ({"protocol": {"cutoffs": [-1]}}, "protocol.cutoffs is -1"),
        ({"protocol": {"cutoffs": []}}, "protocol.cutoffs is []"),
        ({"protocol": {"folds": "10"}}, "protocol.folds is '10', but it should be a valid integer"),
        ({"protocol": {"exclude": "all"}}, "'rated', 'trained' or 'nothing'"),
        ({"interactions": None}, "interactions is missing"),
        ({"interactions": "pairs.csv"}, "interactions: must be a table"),
        ({"interactions": {"source": "movielense"}}, 'did you mean "movielens"?'),
        ({"interactions": {"min_rating": 4}}, "min_rating needs rating"),
        ({"interactions": {"path": "gone.csv"}}, "gone.csv does not exist"),
        ({"interactions": {"encoding": "klingon"}}, 'unknown encoding "klingon"'),
        ({"items": None}, "recommenders.sup: it needs content"),
        ({"items": {"attributes": ["title", "Title"]}}, "a name is repeated"),
        ({"name": "../up"}, "cannot name a study"),
        (recommender(), "recommenders.mine: needs an algorithm"),
        ({"recommenders": {"max_test_users": 50}}, "goes under its own heading"),
        (recommender(algorithm="userknn"), 'did you mean "user-knn"?'),
        (recommender(algorithm="sup", neighbors=3), 'did you mean "neighbours"?'),
        (recommender(algorithm="sup", neighbours=0), "recommenders.mine.neighbours is 0"),
        (recommender(algorithm="sup", attributes=["titel"]), 'did you mean "title"?'),
        (recommender(algorithm="popular", ablate=True), 'unknown key "ablate"'),
        (recommender(algorithm="sup", tune={"neighbours": []}), "tune.neighbours must be a list"),
        (recommender(algorithm="sup", tune={"neighbours": 5}), "tune.neighbours must be a list"),
        (recommender(algorithm="hybrid", of=["cf"], weights={"cf": 0}), "must be above 0"),
        ({"recommenders": {"my_model & co": {"algorithm": "sup"}}}, "cannot be a name"),
        (
            {"recommenders": {n: {"algorithm": "sup", "ablate": True} for n in ("a", "a_title")}},
            'ablate also makes "a_title"',
        ),
    ],
)
def test_a_mistake_is_named(project, change, message):
    result = project.configure(**change).cli("run")
    assert result.exit_code == 1
    assert message in result.stderr


def test_broken_toml_is_named_with_its_line(project):
    project.file.write_text("name = 'x'\n[interactions\n")
    assert "line 2" in project.cli("run").stderr


def test_an_unknown_study_lists_the_presets():
    assert "neither a study file nor a preset (" in cli("run", "dmo").stderr


def test_a_study_file_from_windows_reads_the_same(project):
    clean = Study.read(locate(project.file))
    project.file.write_bytes(b"\xef\xbb\xbf" + project.file.read_bytes().replace(b"\n", b"\r\n"))
    assert Study.read(locate(project.file)) == clean


def test_ablation_adds_a_variant_for_each_attribute(project):
    project.configure(recommenders={"sup": {"algorithm": "sup", "ablate": True}})
    members = [
        (member.name, member.recommender.attributes)
        for member in Study.read(locate(project.file)).members
    ]
    assert members[1:] == [
        ("sup", ("title", "tags")),
        ("sup_title", ("title",)),
        ("sup_tags", ("tags",)),
    ]
