-- No [[content]] entry's fill rate has collapsed, as when a site renames a field.
-- @error on items
select
    case
        when max(found) = 0
            then format(
                '{} has none of the {:,} items. Check their ids, and its path or base_url',
                source, max(items)
            )
        else format(
            'the fill rate of {} has collapsed: of {:,} records, {}. If the format has changed, '
            || 'a mended parser will read the stored pages without fetching. If the data is that '
            || 'sparse, lower min_fill from {} or choose attributes',
            source, max(found),
            string_agg(format('{:,} have {}', filled, attribute), ', ' order by attribute),
            min_fill
        )
    end as problem
from source_fill_rates
inner join content_sources using (position, source)
where fill_rate < min_fill
group by position, source, min_fill
order by position
