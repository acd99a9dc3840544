"""Tags as content, without the posts that a fold hides.

All folds read the same content, so it may hold only what all of them know.
"""

from pipelines.study.study import Study
from pipelines.warehouse.parse import relations_read
from pipelines.warehouse.step import Step

_TAGS = """with known_to_all as (
    select user_id, item_id
    from known
    {validation}
    inner join users using (user_code)
    inner join catalogue using (item_code)
    group by all
    having count(*) = (select count(*) from folds)
)

select item_id, list_sort(flatten(list(tags))) as tags
from raw_interactions
semi join known_to_all using (user_id, item_id)
group by item_id"""
_VALIDATION = "semi join validation_known using (user_code, item_code)"


def post_tags_step(study: Study) -> Step:
    validates = any(member.entry.space or member.is_learnt for member in study.members)
    query = _TAGS.format(validation=_VALIDATION if validates else "")
    return Step(
        name="post_tags",
        layer="sources",
        description="The tags of the posts that every fold knows. One row per item.",
        definition=query,
        make=lambda build: build.db.run(f"create table post_tags as {query}"),
        language="sql",
        deps=relations_read(query),
        published=False,
    )
