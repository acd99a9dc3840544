"""What a run's sources fetch with."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.sources.web.network import Network
from pipelines.sources.web.store import Store
from pipelines.watcher import Watcher

if TYPE_CHECKING:
    from pipelines.sources.web.client import Client


class Fetcher:
    def __init__(
        self, home: Path, network: Network, watcher: Watcher, notices: Sequence[str] = ()
    ) -> None:
        self.store, self.network, self.watcher = Store(home, watcher.say), network, watcher
        self._notices = notices

    @cached_property
    def client(self) -> "Client":
        """Before the first request, the user hears all that the study fetches, and its terms."""
        from pipelines.sources.web.client import Client  # requests is slow to import
        from pipelines.sources.web.manners import Manners

        if self._notices:
            heading = "This study fetches, once for all the studies in its home folder:"
            self.watcher.say("\n- ".join([heading, *self._notices]))
        return Client(self.network, Manners(self.network, self.store, self.watcher))
