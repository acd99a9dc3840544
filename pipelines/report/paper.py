"""The tables of Glauber and Loula's paper, for any study. Its charts are among the figures."""

from pipelines.report.table_query import TableQuery

# The study's SUP, UPA and CF: of each algorithm, the first that reads the most attributes.
TRIO = """(
    select recommender, family, list_position(['sup', 'upa', 'user-knn'], algorithm) as place
    from recommenders
    where place is not null and variant_of is null
    qualify row_number() over (partition by place order by len(attributes) desc, position) = 1
)"""
PAIRS = f"""(
    with trio as {TRIO}
    select nth, one.recommender as a, other.recommender as b,
        one.family as family_a, other.family as family_b
    from (values (1, 1, 3), (2, 2, 3), (3, 1, 2)) as pairs(nth, first, second)
    join trio as one on one.place = first
    join trio as other on other.place = second
)"""
# Those that differ only in their attributes belong together, under the one that reads them all.
BY_ATTRIBUTES = """(
    with content as (
        select *, max(len(attributes)) over alike as most,
            arg_min(recommender, (-len(attributes), position)) over alike as widest
        from lineup where family = 'content' and attributes is not null
        window alike as (partition by algorithm)
    )
    select recommender, position, asked,
        coalesce(variant_of, if(len(attributes) < most, widest, recommender)) as whole,
        if(len(attributes) = max(most) over () and variant_of is null, 'All attributes',
            array_to_string(attributes, ' + ')) as reads,
        dense_rank() over (order by len(attributes), attributes) as nth
    from content
)"""


def _by_k(view: str, column: str, title: str, caption: str) -> TableQuery:
    query = f"""
        select recommender as "Recommender", '{column.upper()}@' || k, {column}
        from {view} join recommenders using (recommender) semi join leaderboard using (recommender)
        order by position, k
    """
    return TableQuery(title, caption, query, spread=True)


def number(column: str) -> str:
    """Return SQL that writes a count whole, and any other figure with four decimals."""
    return (
        f"if({column} % 1 = 0, format('{{:,}}', {column}::bigint), format('{{:,.4f}}', {column}))"
    )


TABLES = {
    "paper_names": TableQuery(
        "SUP, UPA and CF in this study",
        "Where several use one of these algorithms, the first that reads the most attributes.",
        f"""
        select ['SUP', 'UPA', 'CF'][place] as "In the paper", recommender as "Recommender",
            algorithm as "Algorithm"
        from {TRIO} join recommenders using (recommender)
        order by place
        """,
    ),
    "statistics": TableQuery(
        "The data (Table 1)",
        "An activity is a user's liking an item. Sparsity is the share of pairs without one.",
        f"""
        select replace(name, '_', ' ') as "Property", {number("value")} as "Value"
        from (unpivot (select columns(*)::double from dataset_stats) on columns(*))
        """,
    ),
    "paper_statistics": TableQuery(
        "The data beside the published figures (Table 1)",
        "An activity is a rating of 4 or more. Sparsity is the share of pairs without one.",
        f"""
        select replace(property, '_', ' ') as "Property", {number("ours")} as "Ours",
            {number("paper")} as "Paper"
        from paper_statistics
        where paper is not null
        """,
    ),
    "map_by_attribute": TableQuery(
        "MAP by attribute (Table 2)",
        "The content recommenders, by the attributes that they read.",
        f"""
        select reads as "Attributes", whole as "Recommender", 'MAP@' || k, map
        from accuracy join {BY_ATTRIBUTES} using (recommender)
        order by nth, position, k
        """,
        spread=True,
    ),
    "map": _by_k("accuracy", "map", "MAP by list length", "Mean average precision."),
    "ucov": _by_k(
        "coverage", "ucov", "User coverage (Table 4)", "The mean length of the lists, over K."
    ),
    "ccov": _by_k(
        "coverage",
        "ccov",
        "Catalogue coverage (Table 5)",
        "The share of a fold's candidate items that its lists hold, averaged over the folds.",
    ),
    "paper_pairs": TableQuery(
        "Overlap and exclusive hits, by pair (Figures 3 and 5)",
        "Jaccard is the items on both lists, over those on either, averaged over users.",
        f"""
        select a as "A", b as "B", k as "K", jaccard as "Jaccard", only_a as "Only A",
            shared as "Both", only_b as "Only B"
        from {PAIRS} join jaccard using (a, b) join intersection using (a, b, k)
        order by nth, k
        """,
    ),
    "paper": TableQuery(
        "Beside the published figures (Tables 2 and 5)",
        "Glauber and Loula (2019) used another crawl of IMDb. Their UPA seems to have kept users' "
        "own items in its lists, which costs it most of its MAP.",
        """
        select recommender as "Recommender", upper(measure) as "Measure", source as "Source",
            'K = ' || k, figure
        from (
            select *, 'Ours' as source, ours as figure from paper_comparison
            union all
            select *, 'Paper', paper from paper_comparison
        )
        join recommenders using (recommender)
        order by measure desc, position, source, k
        """,
        spread=True,
    ),
}
