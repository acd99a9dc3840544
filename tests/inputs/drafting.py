"""Reads back what init wrote."""

import re
import tomllib

from pipelines.init import draft_study
from pipelines.init.upload import Upload
from tests.inputs.reading import written


def drafted(folder, events, items=None, **given):
    """Write the files and their study.toml, and return it as `read_back` does."""
    listed = items and Upload("items", written(folder / "items.csv", items), {})
    upload = Upload("interactions", written(folder / "events.csv", events), given)
    text = draft_study(folder / "study.toml", upload, listed).text
    written(folder / "study.toml", text)
    return read_back(text)


def read_back(text):
    """Return the study's tables, its "comments" as one line, and each column's "fates" as one."""
    comments = [line[2:] for line in text.splitlines() if line.startswith("# ")]
    fates = {}
    for entry in re.findall(r"^  \S.*(?:\n {14}.*)*", "\n".join(comments), re.M):
        use, columns, why = re.fullmatch(r'(.*?) ((?:"[^"]*"(?:, )?)+)(.*)', _line(entry)).groups()
        for name in re.findall(r'"([^"]*)"', columns):
            fates[name] = f"{fates.get(name, '')} {use}{why}".strip()
    return tomllib.loads(text) | {"comments": _line(" ".join(comments)), "fates": fates}


def _line(text):
    return " ".join(text.split())
