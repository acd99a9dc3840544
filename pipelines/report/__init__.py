"""Shows published results. Nothing here computes a metric."""

from pipelines.report.headline import headline
from pipelines.report.page import page

__all__ = ["headline", "page"]
