"""Dagster's web server and daemon, in the process that `recsys ui` starts.

They share one workspace, so a reload reaches both at once. Under `dagster dev`, the daemon can be a
minute behind. The process stops when its standard input closes, which works on every system.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import dagster as dg
import psutil
import uvicorn
from dagster._core.instance import InstanceRef
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget
from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance
from dagster_shared.yaml_utils import merge_yamls
from dagster_webserver.version import __version__

import pipelines
from pipelines.service.loaded import file_stamp, files_state, served_files
from pipelines.service.pages import Webserver
from pipelines.service.upkeep import fail_dead_runs

_DEFINITIONS = "pipelines.definitions"
_SETTINGS = "dagster.yaml"


def serve(host: str, port: int) -> None:
    """Serve the instance in the working directory."""
    logging.getLogger("dagster.daemon").setLevel(logging.CRITICAL)  # the UI shows failed ticks
    target, watch = ModuleTarget(_DEFINITIONS, None, None, None), _Watch()
    with _instance(Path.cwd()) as instance, ExitStack() as at_last:
        fail_dead_runs(instance)
        at_last.callback(_end_children, instance)  # an open workspace would start its child again
        with WorkspaceProcessContext(
            instance, target, __version__, code_server_log_level="WARNING"
        ) as workspace:
            app = Webserver(workspace).create_asgi_app()
            config = uvicorn.Config(app, host, port, log_level="error", timeout_graceful_shutdown=1)
            server = uvicorn.Server(config)
            with DagsterDaemonController(
                workspace, create_daemons_from_instance(instance)
            ) as daemons:
                _stop_after(server, sys.stdin.read)
                _stop_after(server, lambda: watch.keep_loaded(workspace, daemons, server))
                server.run()


def _instance(folder: Path) -> dg.DagsterInstance:
    """Our settings apply wherever the instance's own file does not say otherwise."""
    own = folder / _SETTINGS
    if not own.exists():
        own.write_text("# Settings here replace those of pipelines/dagster.yaml.\n")
    settings: Any = merge_yamls([str(Path(pipelines.__file__).with_name(_SETTINGS)), str(own)])
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(folder), overrides=settings))


def _stop_after(server: uvicorn.Server, work: Callable[[], object]) -> None:
    def work_and_stop() -> None:
        try:
            work()
        finally:
            server.should_exit = True

    threading.Thread(target=work_and_stop, daemon=True).start()


def _end_children(instance: dg.DagsterInstance) -> None:
    """A killed run loses only the step that it was on, and is tried again at the next start."""
    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    psutil.wait_procs(children, timeout=1)
    fail_dead_runs(instance)


class _Files(NamedTuple):
    studies: list[tuple[int, int] | None]
    inputs: list[str]

    @classmethod
    def now(cls) -> Self:
        files = served_files()
        return cls(list(map(file_stamp, files)), list(map(files_state, files)))


class _Watch:
    """Reloads the definitions, which hold each study's graph, versions and schedule."""

    def __init__(self) -> None:
        self._loaded = self._seen = _Files.now()

    def keep_loaded(
        self,
        workspace: WorkspaceProcessContext,
        daemons: DagsterDaemonController,
        server: uvicorn.Server,
    ) -> None:
        while True:
            began = time.monotonic()
            now = _Files.now()
            pause = 2 + 20 * (time.monotonic() - began)  # a study may have thousands of files
            # An edit to a study file counts at once, and its inputs once they are at rest.
            is_edited = now.studies != self._loaded.studies
            is_due = is_edited or (now == self._seen and now != self._loaded)
            self._seen = now
            # Ctrl-C ends the definitions' process too, and a new one would outlive us.
            if (is_due or not _answers(workspace)) and not server.should_exit:
                self._loaded = now
                workspace.reload_workspace()
            daemons.check_daemon_threads()
            time.sleep(pause)


def _answers(workspace: WorkspaceProcessContext) -> bool:
    """Return whether the process that holds the definitions is alive."""
    try:
        location: Any = workspace.create_request_context().get_code_location(_DEFINITIONS)
        location.client.ping("")
    except dg.DagsterError:
        return False
    return True


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(sys.argv[1], int(sys.argv[2]))
