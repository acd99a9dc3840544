"""Versions that tell, with no database, whether a step as it was made is what a run would make."""

from collections.abc import Collection
from pathlib import Path

from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.fingerprint import digest, modules_fingerprint, source_fingerprint
from pipelines.warehouse.folder import StudyFolder
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.manifest import Manifest, Version
from pipelines.warehouse.step import Plan

PUBLISHING = "results"
"""The name of what follows the last step."""


def recipes(study: Study, plan: Plan, inputs: Inputs, noted: Collection[Path]) -> dict[str, str]:
    """Return for each step a digest of its settings, code and files, and of all before it.

    `noted` has the further files that the user's own Python turned out to read.
    """
    found: dict[str, str] = {}
    for name, step in plan.steps.items():
        files = list(step.inputs)
        if any(path.suffix == ".py" for path in files):
            files += sorted(noted)
        hashes = [inputs[path].sha256 if path.is_file() else None for path in files]
        before = [found[dep] for dep in step.deps]
        found[name] = digest(step.definition, modules_fingerprint(*step.modules), hashes, before)
    settings = study.model_dump_json(exclude={"refresh", "compute"})
    return found | {PUBLISHING: digest(source_fingerprint(), settings, sorted(found.items()))}


def current_recipes(
    study: Study, plan: Plan, folder: StudyFolder, inputs: Inputs
) -> dict[str, str]:
    return recipes(study, plan, inputs, noted_files(folder))


def noted_files(folder: StudyFolder) -> list[Path]:
    """Return the further files that the last publication's steps turned out to read."""
    manifest = Manifest.if_sound(folder.newest())
    return list(manifest.notes.files) if manifest else []


def publication_rows(number: int) -> str:
    return f"publication {number}"


def published_versions(
    study: Study, build: Build, noted: Collection[Path], number: int
) -> dict[str, Version]:
    """Return the versions of a finished build, which is to be the publication of that number."""
    rows = {name: build.ensure(name).version for name in build.plan.main}
    rows[PUBLISHING] = publication_rows(number)
    found = recipes(study, build.plan, build.inputs, noted)
    return {name: Version(found[name], rows[name]) for name in rows}
