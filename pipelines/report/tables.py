"""The tables of the report and of `recsys export`. Each only selects from the results."""

from pipelines.report.grid import Table

COVERAGE_KEY = "UCOV is how full the lists are, CCOV how much of the catalogue they reach."
_PAIRS = "(from leading_pairs where nth <= 8)"
_AT_K = "semi join primary_metric using (k)"


def _by_k(view: str, column: str, label: str, caption: str, *, variants: bool = False) -> Table:
    where = (
        "coalesce(variant_of, recommender) in (select variant_of from recommenders)"
        if variants
        else "variant_of is null"
    )
    query = f"""
        select recommender as "Recommender", '{label}@' || k, {column}
        from {view} join recommenders using (recommender)
        where {where}
        order by position, k
    """
    return Table(
        f"{label} by {'attribute' if variants else 'list length'}", caption, query, spread=True
    )


TABLES = {
    "leaderboard": Table(
        "Accuracy and coverage at K = {k}",
        "The best is in bold. * Significantly below the best (paired t-test by user, with Holm's "
        f"correction, p < 0.05). {COVERAGE_KEY}",
        f"""
        select recommender as "Recommender", value as "{{measure}}", behind_best as marked,
            hit_users::integer as "Users in 1,000 with a hit", ndcg as "nDCG", recall as "Recall",
            ucov as "UCOV", ccov as "CCOV"
        from leaderboard
        left join (from lineup_accuracy {_AT_K}) using (recommender)
        left join lineup_coverage using (recommender, k)
        order by place
        """,
        best=("{measure}", "Users in 1,000 with a hit", "nDCG", "Recall", "UCOV", "CCOV"),
    ),
    "questions": Table(
        "{measure} on each of the two questions",
        "The families are judged on what is new to a user. On what users take next, their own "
        "earlier items count too, and buy-again competes. Settings were tuned for the first "
        "column.",
        """
        select recommender as "Recommender",
            if(question = 'new', 'New to the user', 'Taken next'), value
        from questions
        where exists (from questions where not is_primary)
        order by is_primary desc, place
        """,
        spread=True,
    ),
    "shipped": Table(
        "{measure} as it would ship",
        "All the windows' users, newcomers included, with empty and short lists filled as they "
        "would be live.",
        """
        select recommender as "Recommender", leaderboard.value as "Test users",
            shipped.value as "All users",
            (1000 * shipped.hit_rate)::integer as "Of all, users in 1,000 with a hit"
        from shipped join leaderboard using (recommender)
        order by place
        """,
        best=("Test users", "All users", "Of all, users in 1,000 with a hit"),
    ),
    "spend": Table(
        "Share of the spend that the lists caught",
        "Of what the test users spent on their hidden items, the share that was on their list. "
        "It is not what the lists would add to sales.",
        """
        select recommender as "Recommender", 'Top ' || k, share
        from spend join leaderboard using (recommender)
        order by place, k
        """,
        spread=True,
    ),
    "overlap": Table(
        "How alike the top {k} lists are",
        "1 is identical. Rank-biased overlap (RBO) weighs the top of the lists most. Read each "
        "pair against the yardsticks below it: overlap with bestsellers, and chance.",
        f"""
        select * exclude (part, nth) from (
            select 1 as part, nth, a as "A", b as "B", jaccard as "Jaccard", rbo as "RBO"
            from {_PAIRS} join list_overlap using (a, b)
            where (select bestsellers from leaders) not in (a, b)
            union all
            select 2, place, a, b, jaccard, rbo
            from list_overlap join leaderboard on a = recommender join leaders on b = bestsellers
            where a in (select unnest([a, b]) from {_PAIRS})
            union all
            select 3, 0, 'chance', 'chance', jaccard, rbo from chance
        )
        order by part, nth
        """,
    ),
    "hits": Table(
        "Whose hits, at K = {k}",
        "Different hits alone prove nothing: two lists are twice as long as one. A pair "
        "complements only if together it finds more than A, the better one, does at twice the "
        "length.",
        f"""
        select a as "A", b as "B", only_a as "Only A", shared as "Both", only_b as "Only B",
            together as "Together", better_at_2k as "A at 2K"
        from {_PAIRS} join complementarity using (a, b)
        order by nth
        """,
    ),
    "diversity": Table(
        "What kind of items they list",
        "Novelty is in bits, and higher for little-known items. The head is the most popular "
        "fifth of the items. Gini is 0 if all items are listed equally often, and near 1 if a few "
        "take all.",
        """
        select recommender as "Recommender", novelty as "Novelty",
            mean_popularity as "Users per listed item", head_share as "Head share", gini as "Gini"
        from diversity
        """,
    ),
    "history": Table(
        "{measure} by items in the user's history",
        "Each column is about a quarter of the test users.",
        """
        select recommender as "Recommender",
            if(shortest = longest, shortest::varchar, format('{} to {}', shortest, longest)),
            by_history.value
        from by_history join leaderboard using (recommender)
        order by place, shortest
        """,
        spread=True,
    ),
    "bands": Table(
        "Recall@{k} by the item's popularity",
        "Cold items have no user in training; the head is the most popular fifth of the others. "
        "In brackets, the hidden pairs.",
        """
        select recommender as "Recommender", format('{} ({:,})', band, hidden), recall
        from by_item_band join leaderboard using (recommender)
        order by place, list_position(['cold', 'tail', 'head'], band)
        """,
        spread=True,
    ),
    "curve": Table(
        "{measure} on samples of the users",
        "The lead is that of collaborative filtering. The catalogue, the term weights and the "
        "test users are the same at every size.",
        """
        select format('{:.3g}%', 100 * share) as "Users", users_per_item as "Users per item",
            collaborative_value as "Collaborative", content_value as "Content",
            format('{:+.4f} to {:+.4f}', low, high) as "Lead, 95%", test_users as "Tested"
        from curve
        """,
    ),
    "ablation": Table(
        "{measure} from each attribute alone",
        "Each column is a recommender, given only that row's attribute.",
        'select attribute as "Attribute used", variant_of, value from ablation',
        spread=True,
    ),
    "statistics": Table(
        "The data",
        "As in the paper's Table 1.",
        """
        select replace(name, '_', ' ') as "Property",
            if(value % 1 = 0, format('{:,}', value::bigint), format('{:,.4f}', value)) as "Value"
        from (unpivot (select columns(*)::double from dataset_stats) on columns(*))
        """,
    ),
    "funnel": Table(
        "Where every row went",
        "Stages that drop nothing are left out. Items without text stay in the catalogue, and "
        "pairs out of reach count as misses.",
        """
        select if(dropped is null, upper(unit[1]) || unit[2:] || ' ', 'less: ') || stage as "Stage",
            dropped as "Dropped", remaining as "Left"
        from funnel
        where dropped > 0 or (dropped is null and remaining > 0)
        order by step
        """,
    ),
    "map": _by_k("accuracy", "map", "MAP", "Mean average precision."),
    "map_by_attribute": _by_k(
        "accuracy",
        "map",
        "MAP",
        "The content recommenders and their single-attribute variants, as in the paper's Table 2.",
        variants=True,
    ),
    "ucov": _by_k("coverage", "ucov", "UCOV", "User coverage: list length over K."),
    "ccov": _by_k("coverage", "ccov", "CCOV", "Catalogue coverage: the share of items listed."),
    "paper": Table(
        "Beside the published figures",
        "Glauber and Loula (2019), Tables 2 and 5, on another crawl of IMDb. Their UPA seems to "
        "have kept users' own items in its lists, which costs it most of its MAP.",
        """
        select recommender as "Recommender", format('{}@{}', upper(measure), k) as "Measure",
            ours as "Ours", paper as "Paper"
        from paper_comparison
        where k = 10 or (content = 'all' and k = 100)
        """,
    ),
}
