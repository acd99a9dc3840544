"""What a study and its steps are called in Dagster."""

import dagster as dg

from pipelines.versions import PUBLISHING


def slug(study: str) -> str:
    """Return the name of a study's asset group, and of its resource."""
    return "study_" * study[0].isdigit() + study.replace("-", "_")


def asset_key(study: str, name: str = PUBLISHING) -> dg.AssetKey:
    return dg.AssetKey([study, name])
