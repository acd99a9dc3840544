-- The items' content, one column per attribute. One row per catalogue item.
-- Each value comes from the first source that has one.
-- An item that one source describes twice keeps its longest row, whatever the rows' order.
-- @table
with as_text as (
    select
        *,
        concat_ws('|', *columns(*)) as _text
    from item_rows
),

fullest as (
    select * exclude (_text)
    from as_text
    qualify
        row_number() over (partition by item_id, _position order by length(_text) desc, _text) = 1
),

merged as (
    select arg_min(columns(*), (trim(columns(*)::varchar) in ('', '[]'), _position))
    from fullest
    group by item_id
),

coded as (
    select
        item_code,
        item_id
    from catalogue
)

select * exclude (item_code, _position)
from coded
left join merged using (item_id)
order by coded.item_code
