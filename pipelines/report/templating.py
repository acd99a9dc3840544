"""Finds the templates of the pages, and of the sentences that the terminal and the UI share."""

from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.words import environment

if TYPE_CHECKING:
    from jinja2 import Template

TEMPLATES = Path(__file__).with_name("templates")


def template(name: str) -> "Template":
    return environment(TEMPLATES).get_template(name)


def compile_report() -> None:
    """Compile the report's templates now, and not each when it is first used."""
    for name in environment(TEMPLATES).list_templates(["html", "jinja"]):
        if not name.startswith(("comparison/", "notebook")):
            template(name)
