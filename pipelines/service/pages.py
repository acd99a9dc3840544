"""Dagster's web server, with a first screen that shows the studies, and with their reports."""

from typing import Any
from urllib.parse import urlencode

import dagster as dg
from dagster_webserver.webserver import DagsterWebserver
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from pipelines.assets.keys import asset_key, slug
from pipelines.assets.metadata import REPORT_ROUTE
from pipelines.service.health import is_shown_failing
from pipelines.service.loaded import served_files, study_name
from pipelines.warehouse.folder import REPORT, home_folder

# A report holds the user's data, and so gets no access to Dagster's API beside it.
_REPORT_HEADERS = {
    "Content-Security-Policy": "sandbox allow-scripts allow-downloads allow-modals allow-popups",
    "Cache-Control": "no-store",
}
# Dagster fits six stages to a laptop's screen by shrinking their names to 9 pixels.
_LARGER_STAGES = b"""<style>
[class*="CollapsedGroupNode_minimal"] [data-tooltip] {
  font-size: 37px !important; line-height: 68px !important;
}
</style></head>"""


class Webserver(DagsterWebserver[Any, Any]):
    def build_routes(self) -> list[Any]:
        dagsters = super().build_routes()  # type: ignore[no-untyped-call]
        return [Route("/", self._first_screen), Route(REPORT_ROUTE, _report), *dagsters]

    def index_html_endpoint(self, request: Request) -> Response:
        page = super().index_html_endpoint(request)
        del page.headers["Content-Length"]
        return HTMLResponse(page.body.replace(b"</head>", _LARGER_STAGES, 1), headers=page.headers)

    def _first_screen(self, request: Request) -> Response:
        return RedirectResponse(first_address(self._process_context.instance))


def first_address(instance: dg.DagsterInstance) -> str:
    """Lead to the graph of stages, or to a failing study's check, which closed stages hide."""
    studies = [study_name(path) for path in served_files()]
    for study in studies:
        if is_shown_failing(instance, study):
            return f"/assets/{asset_key(study).to_user_string()}?view=checks"
    groups = [f"global@global:{slug(study)}" for study in studies]
    query = {"expanded": ",".join(groups), "open-nodes[]": groups}
    return f"/asset-groups?{urlencode(query, doseq=True)}"


def _report(request: Request) -> Response:
    study = request.path_params["study"]
    file = home_folder() / study / REPORT
    if study not in map(study_name, served_files()) or not file.is_file():
        return PlainTextResponse("No study of that name has published a report here.", 404)
    return HTMLResponse(file.read_bytes(), headers=_REPORT_HEADERS)
