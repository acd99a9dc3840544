"""The tables of the report and of `recsys export`. Each only selects from the results."""

from pipelines.report import live, paper
from pipelines.report.table_query import TableQuery

COVERAGE_KEY = (
    "UCOV is how full the lists are. CCOV is the share of the catalogue that one fold's lists "
    "hold, on average."
)
HISTORY = (
    "format('{}\n({:,})', if(shortest = longest, shortest::varchar, "
    "format('{} to {}', shortest, longest)), test_users)"
)
BAND = (
    "format('{}\n({:,})', map {'cold': 'New', 'tail': 'Long tail', 'head': 'Popular'}[band], "
    "hidden)"
)
BAND_ORDER = "list_position(['cold', 'tail', 'head'], band)"
_PAIRS = "(from leading_pairs where nth <= 8)"
_HEAD = "select coalesce(avg((band = 'head')::int), 0) as head from item_bands where band != 'cold'"
_AT_K = "semi join primary_metric using (k)"

TABLES = {
    "leaderboard": TableQuery(
        "Accuracy and coverage at K = {k}",
        """
        {% if enough %}The highest is in bold. * Clearly below the best (paired t-test by user,
        p < 0.05, corrected for the number of recommenders).
        {% else %}There are too few users to mark a best.{% endif %}
        """
        + COVERAGE_KEY,
        f"""
        select recommender as "Recommender", value as "{{measure}}", behind_best as marked,
            round(hit_users)::integer as "Served in 1,000", ndcg as "nDCG@{{k}}",
            recall as "Recall@{{k}}", ucov as "UCOV", ccov as "CCOV"
        from leaderboard
        left join (from lineup_accuracy {_AT_K}) using (recommender)
        left join lineup_coverage using (recommender, k)
        order by place
        """,
        best=("{measure}", "Served in 1,000"),
        facts="select test_users >= (from evidence) as enough from verdict",
    ),
    "questions": TableQuery(
        "{measure} on each of the two questions",
        "“New to the user” counts only items that a user had not taken. “Taken next” counts their "
        "earlier items too, and there buy-again competes. Any tuning was for the first column.",
        """
        select recommender as "Recommender",
            if(question = 'new', 'New to the user', 'Taken next'), value
        from questions
        where exists (from questions where not is_primary)
        order by is_primary desc, place
        """,
        spread=True,
    ),
    "shipped": TableQuery(
        "{measure} as it would ship",
        "“All users” includes newcomers, with empty and short lists filled from recent "
        "bestsellers, as they would be live.",
        """
        select recommender as "Recommender", leaderboard.value as "Test users",
            shipped.value as "All users",
            (1000 * shipped.hit_rate)::integer as "Of all, served in 1,000"
        from shipped join leaderboard using (recommender)
        order by place
        """,
    ),
    "spend": TableQuery(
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
    "combining": TableQuery(
        "{measure} of each learnt hybrid, whole and in part",
        """
        Each learns anew from the members that are left, and picks its method on the validation
        fold. * Clearly different from the whole (over three standard errors).
        """,
        """
        select recommender as "Recommender",
            if(without = 'nothing', 'all members', 'no ' || without) as "With",
            value as "{measure}", is_clear as marked,
            if(method = 'best member', best_member || ' alone', method) as "Method"
        from combining
        """,
    ),
    "situations": TableQuery(
        "Users served in 1,000, by situation",
        """
        Each figure is the family's highest in that situation, from whichever recommender. Groups
        under {{ fewest_users }} users are left out, as are newcomers, who get one list from all.
        """,
        """
        select if(segment = '', situation, segment_by || ': ' || segment) as "Situation",
            test_users as "Users", upper(family[1]) || family[2:], max(round(hit_users))::integer
        from situation_board
        where test_users >= (from evidence) and situation != 'newcomers'
        group by situation, segment_by, segment, test_users, family
        order by segment_by, segment, test_users desc, 3
        """,
        spread=True,
        facts="from evidence",
    ),
    "overlap": TableQuery(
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
    "hits": TableQuery(
        "Whose hits, at K = {k}",
        "Different hits alone prove nothing: two lists are twice as long as one. A pair "
        "complements only if together it finds more than A, the higher on the leaderboard, "
        "does at twice the length.",
        f"""
        select a as "A", b as "B", only_a as "Only A", shared as "Both", only_b as "Only B",
            together as "Together", better_at_2k as "A at 2K"
        from {_PAIRS} join complementarity using (a, b)
        order by nth
        """,
    ),
    "diversity": TableQuery(
        "What kind of items they list",
        """
        Novelty is in bits, and higher for little-known items. Popular items are the
        {{ head | percent }} with the most users, of those that have any. Gini is 0 if all items are
        listed equally often, and near 1 if a few take all.
        """,
        """
        select recommender as "Recommender", novelty as "Novelty",
            mean_popularity as "Users per listed item", head_share as "Share popular",
            gini as "Gini"
        from diversity
        """,
        facts=_HEAD,
    ),
    "history": TableQuery(
        "{measure} by items in the user's history",
        "In brackets, the group's users. Those with equally long histories stay together.",
        f"""
        select recommender as "Recommender", {HISTORY}, by_history.value
        from by_history join leaderboard using (recommender)
        order by place, shortest
        """,
        spread=True,
    ),
    "bands": TableQuery(
        "Share of hidden items found, by their popularity",
        """
        In brackets, the hidden items. New ones have no user in training. Popular ones are the
        {{ head | percent }} of the others with the most users, and the rest are the long tail.
        """,
        f"""
        select recommender as "Recommender", {BAND}, recall
        from by_item_band join leaderboard using (recommender)
        order by place, {BAND_ORDER}
        """,
        spread=True,
        facts=_HEAD,
    ),
    "curve": TableQuery(
        "{measure} on samples of the users",
        """
        The lead is that of collaborative filtering. Every row tests the same
        {{ tested | counted("user") }}{% if tested < everyone %}, of the study's
        {{ everyone | whole }}, so the first differs from the leaderboard{% elif some_folds %}, on
        the first folds only, so the first differs from the leaderboard{% endif %}.
        """,
        """
        select format('{:.3g}%', 100 * share) as "Users", users_per_item as "Users per item",
            collaborative_value as "Collab.", content_value as "Content",
            format('{:+.4f} to {:+.4f}', low, high) as "Lead, 95%"
        from curve
        where exists (from curve where share < 1)
        """,
        facts="""
        select curve.test_users as tested, verdict.test_users as everyone,
            abs(collaborative_value - value) > 1e-6 as some_folds
        from curve join leaderboard on collaborative = recommender, verdict
        where share = 1
        """,
    ),
    "ablation": TableQuery(
        "{measure} by the attributes read",
        """
        Each column is a content recommender.
        {% if better %}{{ better.recommender }} scores higher on {{ better.attribute }} alone than
        on all its attributes. That was found on the test itself, so the leaderboard leaves
        it out.{% endif %}
        """,
        f"""
        select reads as "Attributes", whole, avg(value)
        from user_scores join {paper.BY_ATTRIBUTES} using (recommender)
        where exists (from ablation)
        group by reads, whole, nth, position
        order by nth, position
        """,
        spread=True,
        facts="""
        select arg_max({'recommender': variant_of, 'attribute': attribute}, value) as better
        from ablation where share > 1
        """,
    ),
    "funnel": TableQuery(
        "Where every row went",
        """
        Stages that drop nothing are left out.
        {% if "without text" in stages %}Items without text stay in the catalogue.{% endif %}
        {% if "out of every recommender's reach" in stages %}Pairs out of reach count as misses.
        {% endif %}
        """,
        """
        select if(dropped is null, upper(unit[1]) || unit[2:] || ' ', 'less: ') || stage as "Stage",
            dropped as "Dropped", remaining as "Left"
        from funnel
        where dropped > 0 or (dropped is null and remaining > 0)
        order by step
        """,
        facts="select coalesce(list(stage), []) as stages from funnel where dropped > 0",
    ),
    **live.TABLES,
    **paper.TABLES,
}
