-- No attribute holds the ids of its item's own users, which would give the test pairs away.
-- In a fixed sample of items, the users whom a text names are compared with the item's users.
-- @error on items
with user_sizes as (
    select
        user_id,
        count(*) as user_items,
        sum(count(*)) over () as all_pairs,
        regexp_extract_all(lower(user_id), '0*([\pL\pM\pN]+)', 1) as id_words
    from interactions
    group by user_id
),

sampled as (
    select
        item_id,
        count(*) as item_users
    from interactions
    group by item_id
    order by md5_number_lower(item_id), item_id
    limit 1000
),

as_text as (
    select
        item_id as _position,
        left(columns(*)::varchar, 5000) -- noqa: AL03
    from items
    semi join sampled using (item_id)
),

cells as (
    unpivot as_text on columns(* exclude (_position)) into name attribute value content
),

-- Only letters and digits count, so case, leading zeros and separators do not matter.
texts as (
    select
        _position as item_id,
        attribute,
        regexp_extract_all(lower(content), '0*([\pL\pM\pN]+)', 1) as words
    from cells
    where attribute != 'item_id'
),

id_lengths as (
    select len(id_words) as id_length
    from user_sizes
    where id_length > 0
    group by id_length
    order by count(*) desc, id_length asc
    limit 4
),

phrases as (
    select distinct
        item_id,
        attribute,
        unnest(if(id_length = 1, words, list_transform(
            range(len(words) - id_length + 1),
            lambda n: array_to_string(list_slice(words, n + 1, n + id_length), ' ')
        ))) as phrase
    from texts
    cross join id_lengths
),

-- A user counts once, however many titles have a "2". An item's own number names nobody.
named_users as (
    select
        attribute,
        avg((interactions.user_id is not null)::integer) as own,
        avg(least(1, user_items * item_users / all_pairs)) as chance
    from phrases
    inner join user_sizes on phrase = array_to_string(id_words, ' ')
    inner join sampled using (item_id)
    left join interactions using (user_id, item_id)
    where not list_contains(regexp_extract_all(lower(item_id), '0*(\pN+)', 1), phrase)
    group by attribute, user_sizes.user_id
),

evidence as (
    select
        attribute,
        count(*) as named,
        sum(own) as found,
        sum(chance) as expected,
        sqrt(sum(chance * (1 - chance))) as spread
    from named_users
    group by attribute
)

select
    format(
        'the attribute "{}" holds ids of the item''s own users: {:.0f}% of the users whom it names '
        || 'chose the item, where chance gives {:.0f}%. As content it would carry test pairs to '
        || 'the models; take it out of attributes',
        attribute, 100 * found / named, 100 * expected / named
    ) as problem,
    attribute
from evidence
where
    found - expected > 4 + 4 * spread
    and (found > 5 * expected or found - expected > (named - expected) / 2)
order by attribute
