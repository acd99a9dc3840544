"""Finds the templates of the pages, and of the sentences that the terminal and the UI share."""

from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.words import environment

if TYPE_CHECKING:
    from jinja2 import Template

TEMPLATES = Path(__file__).with_name("templates")


def template(name: str) -> "Template":
    return environment(TEMPLATES).get_template(name)
