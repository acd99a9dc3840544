-- The items' content, one column per attribute. One row per catalogue item.
-- An item that the input describes twice keeps its longest row, whatever the rows' order.
-- @table
with as_text as (
    select
        *,
        concat_ws('|', *columns(*)) as _text
    from raw_items
),

fullest as (
    select * exclude (_text, _released)
    from as_text
    qualify row_number() over (partition by item_id order by length(_text) desc, _text) = 1
)

select * exclude (item_code)
from catalogue
left join fullest using (item_id)
order by catalogue.item_code
