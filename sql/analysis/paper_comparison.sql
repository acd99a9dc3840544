-- Our figures beside those of Glauber and Loula's Tables 2 and 5. One row per recommender,
-- measure and cutoff. It is empty unless the study is MovieLens-1M under Given 10.
-- measure: map or ccov.
-- content: The attributes, as the paper groups them.
-- ours: This study's figure.
-- paper: The published figure, on another crawl of IMDb.
with published (measure, algorithm, content, figures) as (
    values
    ('ccov', 'sup', 'all', [0.2024, 0.3321, 0.4285, 0.5545, 0.7135]),
    ('ccov', 'upa', 'all', [0.2935, 0.4420, 0.5456, 0.6711, 0.8219]),
    ('ccov', 'user-knn', 'all', [0.0894, 0.1346, 0.1675, 0.2174, 0.3018]),
    ('map', 'sup', 'all', [0.0119, 0.0133, 0.0140, 0.0148, 0.0157]),
    ('map', 'sup', 'directors', [0.0029, 0.0036, 0.0042, 0.0050, 0.0063]),
    ('map', 'sup', 'genres', [0.0015, 0.0019, 0.0020, 0.0023, 0.0028]),
    ('map', 'sup', 'keywords', [0.0059, 0.0064, 0.0067, 0.0071, 0.0075]),
    ('map', 'sup', 'review', [0.0086, 0.0095, 0.0100, 0.0105, 0.0111]),
    ('map', 'sup', 'stars', [0.0095, 0.0103, 0.0106, 0.0110, 0.0117]),
    ('map', 'sup', 'people', [0.0110, 0.0127, 0.0135, 0.0144, 0.0154]),
    ('map', 'sup', 'synopsis', [0.0107, 0.0114, 0.0118, 0.0123, 0.0129]),
    ('map', 'sup', 'title', [0.0023, 0.0027, 0.0029, 0.0031, 0.0038]),
    ('map', 'sup', 'writers', [0.0057, 0.0069, 0.0076, 0.0084, 0.0093]),
    ('map', 'upa', 'all', [0.0021, 0.0035, 0.0043, 0.0054, 0.0067]),
    ('map', 'upa', 'directors', [0.0018, 0.0024, 0.0027, 0.0033, 0.0042]),
    ('map', 'upa', 'genres', [0.0012, 0.0015, 0.0017, 0.0021, 0.0027]),
    ('map', 'upa', 'keywords', [0.0002, 0.0004, 0.0007, 0.0011, 0.0015]),
    ('map', 'upa', 'review', [0.0011, 0.0018, 0.0022, 0.0027, 0.0033]),
    ('map', 'upa', 'stars', [0.0018, 0.0024, 0.0027, 0.0033, 0.0042]),
    ('map', 'upa', 'people', [0.0016, 0.0028, 0.0036, 0.0046, 0.0058]),
    ('map', 'upa', 'synopsis', [0.0009, 0.0015, 0.0019, 0.0024, 0.0031]),
    ('map', 'upa', 'title', [0.0003, 0.0006, 0.0009, 0.0013, 0.0018]),
    ('map', 'upa', 'writers', [0.0014, 0.0022, 0.0027, 0.0032, 0.0041])
),

own as (
    select
        *,
        case
            when len(attributes) = 1 then attributes[1]
            when list_sort(attributes) = ['directors', 'stars', 'writers'] then 'people'
            when attributes is null or len(attributes) >= 6 then 'all'
        end as content
    from recommenders
    inner join accuracy using (recommender)
    inner join coverage using (recommender, k)
)

select
    recommender,
    content,
    measure,
    k,
    case measure when 'map' then map else ccov end as ours,
    figures[list_position([10, 20, 30, 50, 100], k)]::double as paper
from own
inner join published using (algorithm, content)
cross join dataset_stats
cross join protocol
where paper is not null and (users, activities, split, hidden) = (6038, 575281, 'given', 10)
order by position, measure, k
