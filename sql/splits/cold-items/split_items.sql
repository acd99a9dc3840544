-- A fold ranks its own cold items only; going live, all of them. One row per fold and item.
select
    split_folds.fold,
    catalogue.item_code,
    case stage
        when 'test' then coalesce(cold_items.fold = split_folds.fold, false)
        when 'validation' then cold_items.item_code is not null and cold_items.fold is null
        else true
    end as is_candidate
from catalogue
left join cold_items using (item_code)
cross join split_folds
cross join stage
