"""Tags as content, without the posts that a fold hides.

All folds read the same content, so it may hold only what all of them know.
"""

from pipelines.steps.sql import view_step
from pipelines.study.study import Study
from pipelines.warehouse.step import Step

_TAGS = """with known_to_all as (
    select user_id, item_id
    from main.known_events
    {validation}
    inner join users using (user_code)
    inner join catalogue using (item_code)
    where first_row
    group by all
    having count(*) = (select count(*) from main.split_folds)
)

select item_id, list_sort(flatten(list(tags))) as tags
from raw_interactions
semi join known_to_all using (user_id, item_id)
group by item_id"""
_VALIDATION = "semi join validation.known_events as learning using (user_code, item_code)"


def post_tags_step(study: Study) -> Step:
    validates = any(member.entry.space or member.recommender.is_learnt for member in study.members)
    query = _TAGS.format(validation=_VALIDATION if validates else "")
    description = "The tags of the posts that every fold knows. One row per item."
    return view_step("post_tags", "sources", description, query)
