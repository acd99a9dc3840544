"""Dagster's web server, with a first screen that shows the studies, and with their reports."""

from typing import Any
from urllib.parse import urlencode

from dagster_webserver.webserver import DagsterWebserver
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from pipelines.assets.keys import slug
from pipelines.assets.metadata import REPORT_ROUTE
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
        return [Route("/", _first_screen), Route(REPORT_ROUTE, _report), *dagsters]

    def index_html_endpoint(self, request: Request) -> Response:
        page = super().index_html_endpoint(request)
        del page.headers["Content-Length"]
        return HTMLResponse(page.body.replace(b"</head>", _LARGER_STAGES, 1), headers=page.headers)


def _first_screen(request: Request) -> Response:
    """Open the graph, with each study's stages showing."""
    groups = [f"global@global:{slug(study_name(path))}" for path in served_files()]
    query = {"expanded": ",".join(groups), "open-nodes[]": groups}
    return RedirectResponse(f"/asset-groups?{urlencode(query, doseq=True)}")


def _report(request: Request) -> Response:
    study = request.path_params["study"]
    file = home_folder() / study / REPORT
    if study not in map(study_name, served_files()) or not file.is_file():
        return PlainTextResponse("No study of that name has published a report here.", 404)
    return HTMLResponse(file.read_bytes(), headers=_REPORT_HEADERS)
