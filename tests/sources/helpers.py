import pytest

from recsys.errors import Problem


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
