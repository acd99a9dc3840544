"""`recsys run`"""

from pathlib import Path

from pipelines.cli.progress import terminal_progress
from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.warehouse.folder import REPORT, RESULTS, home_folder


def run_study(study: str, home: Path | None) -> None:
    file = locate(study)
    with (
        terminal_progress(file.name) as progress,
        start_run(file, home_folder(home), progress) as run,
    ):
        if run.current():
            progress.say("Nothing has changed since these results were made.")
        else:
            from pipelines.assets.materialise import materialise  # Dagster is slow to import

            materialise(run)
        headline = run.publish().manifest["headline"]
    print(headline)
    print(f"Report:  {run.folder.path / REPORT}")
    print(f"Results: {run.folder.path / RESULTS}")
