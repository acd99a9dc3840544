import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from pipelines.cli.options import home_option
from pipelines.disk import taking_turns
from pipelines.study.locate import existing_file, named_studies
from pipelines.warehouse.folder import home_folder
from recsys.errors import Problem

_LOOPBACK = "127.0.0.1"  # the UI has no login, and can run code
_TICK_SECONDS = "3600"  # a tick may read a whole table, to see whether it has changed


@click.command("ui")
@click.argument("studies", nargs=-1, metavar="[STUDY]...")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@home_option
def command(studies: tuple[str, ...], port: int, home: Path | None) -> None:
    """Serve the Dagster UI on loopback, and refresh the given studies as they change.

    With no study, it shows the demo.
    """
    files = [existing_file(file) for file in named_studies(studies)]
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise Problem(f"port {port} is not free; choose another with --port") from error

    instance = home_folder(home) / ".dagster"
    instance.mkdir(parents=True, exist_ok=True)

    def refuse() -> None:
        raise Problem(
            f"another `recsys ui` serves {instance.parent}. Stop it and name all the studies in "
            "one command, or use another --home"
        )

    with taking_turns(instance, refuse):
        click.echo(f"Starting the UI at http://{_LOOPBACK}:{port}. Stop it with Ctrl-C.")
        _serve(instance, files, port)
    click.echo("The UI has stopped.")


def _serve(instance: Path, files: list[Path], port: int) -> None:
    settings = {
        "DAGSTER_HOME": str(instance),
        "DAGSTER_SCHEDULE_GRPC_TIMEOUT_SECONDS": _TICK_SECONDS,
        "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": _TICK_SECONDS,
        "RECSYS_HOME": str(instance.parent),
        "RECSYS_SERVES_REPORTS": "1",
        "RECSYS_STUDIES": os.pathsep.join(map(str, files)),
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A background job ignores SIGINT. Its runs would too, and so could not be cancelled.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        (instance / "ui.log").open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-m", "pipelines.service.server", _LOOPBACK, str(port)],
            cwd=instance,  # or a pipelines.py of the user's own would shadow ours
            env=os.environ | settings,
            stdin=subprocess.PIPE,  # the server stops when this closes
            stdout=log,
            stderr=log,
        ) as server,
        suppress(KeyboardInterrupt),
    ):
        while server.poll() is None:
            time.sleep(0.5)  # on Windows, Ctrl-C does not interrupt a wait
        raise Problem(f"the UI has stopped by itself; {log.name} may say why")
