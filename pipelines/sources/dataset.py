"""A published dataset: downloaded once, or read from the user's own copy."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from pipelines.sources.base import Remote, Source
from pipelines.sources.web.download import download
from pipelines.sources.web.fetcher import Fetcher

Checksum = Annotated[str, Field(pattern="^([0-9a-f]{32}|[0-9a-f]{64})$")]


class Dataset(Remote, Source):
    checksums: dict[str, Checksum] = Field(default_factory=dict)
    """By file name, for a mirror whose files differ from the publisher's."""

    @abstractmethod
    def downloads(self) -> dict[str, str | None]:
        """Return the names of the files to download, each with its published checksum, if any."""

    @property
    def local_route(self) -> str:
        return "To use a copy of your own, set path under [interactions]"

    @property
    def address(self) -> str:
        return str(self.path or " ".join(f"{self.base_url}/{name}" for name in self.downloads()))

    @property
    def local(self) -> Path:
        assert self.path, "only a fetched source is read"
        return self.path

    def location(self) -> dict[str, Any]:
        """Return the settings that another part of the same dataset shares."""
        return {name: getattr(self, name) for name in Dataset.model_fields}

    def fetch(self, fetcher: Fetcher) -> Self:
        if self.path:
            return self
        files = {name: self.checksums.get(name, own) for name, own in self.downloads().items()}
        route = f"{self.local_route}; `recsys preset NAME -o FILE` writes out a preset to edit"
        folder = download(fetcher, self.base_url, files, route)
        return self.model_copy(update={"path": self._within(folder)})

    def _within(self, downloads: Path) -> Path:
        """Return what `path` would be for the downloaded copy."""
        return downloads
