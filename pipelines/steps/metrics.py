"""Gathers the metrics, a file each, into one pass over the hits."""

from pipelines.steps.sql import view_step
from pipelines.study.metrics import metrics
from pipelines.study.study import Study
from pipelines.warehouse.step import Step


def hit_metrics_step(study: Study) -> Step:
    columns = {name: metric.expression for name, metric in metrics().items()}
    columns["value"] = columns[study.protocol.primary_metric[0]]
    values = "".join(f",\n    ({sql})::double as {name}" for name, sql in columns.items())
    query = (
        f"select\n    recommender, k, fold, user_code{values}\n"
        "from hits_within\ngroup by recommender, k, fold, user_code, hidden"
    )
    return view_step("hit_metrics", "metrics", "Every metric of each list with a hit.", query)
