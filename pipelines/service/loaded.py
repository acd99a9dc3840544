"""The studies that are served, each as it was when Dagster loaded the definitions."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import dagster as dg

from pipelines.assets.keys import slug
from pipelines.assets.outline import Node, Outline, outline
from pipelines.steps import plan
from pipelines.study.locate import PRESETS, StudyFile, locate, named_studies
from pipelines.study.options import Refresh
from pipelines.study.study import Study
from pipelines.versions import PUBLISHING, current_recipes, noted_files
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.folder import StudyFolder, home_folder
from pipelines.warehouse.inputs import Inputs, stamp
from recsys.errors import Problem


@dataclass(frozen=True)
class Loaded:
    """The study's file may have changed since."""

    name: str
    path: Path
    nodes: Outline
    recipes: dict[str, str] = field(default_factory=dict)
    note: str | None = None
    refresh: Refresh = field(default_factory=Refresh)
    problem: str | None = None
    """Why it cannot be loaded."""
    at: float = field(default_factory=time.time)

    @property
    def folder(self) -> StudyFolder:
        return StudyFolder(home_folder(), StudyFile(self.path, self.name, {}))

    @property
    def job(self) -> str:
        return f"refresh_{slug(self.name)}"

    @property
    def is_watched(self) -> bool:
        """A preset waits to be asked, as most of them download their data."""
        return self.refresh.watch and self.path not in PRESETS.values()

    def is_in(self, run: dg.DagsterRun) -> bool:
        keys = run.asset_selection or ()
        return run.job_name == self.job or any(key.path[0] == self.name for key in keys)

    def file(self) -> StudyFile:
        file = locate(self.path)
        if file.name != self.name:
            raise Problem(self.problem or f'the study is now named "{file.name}"; reload the graph')
        return file

    def reread(self) -> Study:
        return _read(self.file())


def served_files() -> list[Path]:
    return list(dict.fromkeys(named_studies())) or [PRESETS["demo"]]


def load_studies() -> list[Loaded]:
    """A study that cannot be loaded is kept as a lone `results`, which says why."""
    found: dict[str, Loaded] = {}
    for path in served_files():
        name = study_name(path)
        try:
            if slug(name) in found:
                clash = Problem(f'{path}: another study is named "{name}" too')
                name = f"{name}_clash_{len(found)}"  # the place where the UI will say so
                raise clash
            found[slug(name)] = _load(locate(path))
        except (Problem, OSError) as problem:
            node = Node(PUBLISHING, None, f"This study cannot be loaded: {problem}")
            found[slug(name)] = Loaded(name, path, {PUBLISHING: node}, problem=str(problem))
    return list(found.values())


def study_name(path: Path) -> str:
    """A file that is not valid TOML keeps its name, and so its place in the UI."""
    name = path.stem
    try:
        return locate(path).name
    except (Problem, OSError):
        with suppress(OSError):
            head = path.read_text("utf-8-sig", "replace").partition("\n[")[0]
            if named := re.search(r"""^name *= *["'](.+?)["']""", head, re.MULTILINE):
                name = named[1]
    return re.sub(r"[^A-Za-z0-9_-]", "_", name) or "study"


def files_state(path: Path) -> str:
    """Return a digest that changes when a study file or one of its inputs is written to."""
    files = [path]
    with suppress(Problem, OSError):  # its own stamp will show when it has been mended
        file = locate(path)
        files += [*Study.read(file).inputs(), *noted_files(StudyFolder(home_folder(), file))]
    return digest([(str(file), file_stamp(file)) for file in dict.fromkeys(files)])


def file_stamp(path: Path) -> tuple[int, int] | None:
    try:
        return stamp(path)
    except OSError:
        return None


def _load(file: StudyFile) -> Loaded:
    study, folder = _read(file), StudyFolder(home_folder(), file)
    folder.require_owner()
    steps = plan(study)
    nodes, recipes = outline(steps), current_recipes(study, steps, folder, Inputs())
    recipes = {name: recipes[name] for name in nodes}
    return Loaded(file.name, file.path, nodes, recipes, study.note, study.refresh)


def _read(file: StudyFile) -> Study:
    study = Study.read(file)
    if schedule := study.refresh.schedule:
        try:
            dg.ScheduleDefinition(job_name="trial", cron_schedule=schedule)
        except dg.DagsterInvalidDefinitionError as error:
            raise Problem(
                f'{file.path}: refresh.schedule: "{schedule}" is not a cron schedule, such as '
                '"0 3 * * *"'
            ) from error
    return study
