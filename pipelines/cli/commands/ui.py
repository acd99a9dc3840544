import os
import shutil
import signal
import socket
import sys
from pathlib import Path

import click

import pipelines
from pipelines.cli.options import home_option
from pipelines.study.locate import PRESETS, named_studies
from pipelines.warehouse.folder import home_folder
from recsys.errors import Problem

_LOOPBACK = "127.0.0.1"  # the UI has no login, and can run code


@click.command("ui")
@click.argument("studies", nargs=-1, metavar="[STUDY]...")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@home_option
def command(studies: tuple[str, ...], port: int, home: Path | None) -> None:
    """Serve the Dagster UI on loopback, and refresh the given studies as they change."""
    files = named_studies(studies)
    for file in files:
        if not file.is_file():
            raise Problem(f"{file} is neither a study file nor a preset ({', '.join(PRESETS)})")
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise Problem(f"port {port} is not free; choose another with --port") from error

    instance = home_folder(home) / ".dagster"
    instance.mkdir(parents=True, exist_ok=True)
    if not (instance / "dagster.yaml").exists():
        shutil.copy(Path(pipelines.__file__).with_name("dagster.yaml"), instance)
    os.environ.update(
        DAGSTER_HOME=str(instance),
        RECSYS_HOME=str(instance.parent),
        RECSYS_STUDIES=os.pathsep.join(map(str, files)),
    )
    click.echo(f"Starting the UI at http://{_LOOPBACK}:{port}. Stop it with Ctrl-C.")
    # A background job ignores SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.chdir(instance)  # or a pipelines.py of the user's own would shadow ours
    python = [sys.executable, "-W", "ignore:Function `dev_command` is superseded"]
    dagster = ["-m", "dagster", "dev", "--log-level", "warning", "-m", "pipelines.definitions"]
    os.execv(sys.executable, [*python, *dagster, "--host", _LOOPBACK, "--port", str(port)])
