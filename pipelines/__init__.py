"""Everything that touches the world: study files, sources, DuckDB, Dagster and the report."""

import os
from pathlib import Path

# Idle BLAS threads would otherwise spin, on the cores that our kernels and DuckDB need next.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

_HERE = Path(__file__).parent
SQL = _HERE / "sql" if (_HERE / "sql").is_dir() else _HERE.parent / "sql"  # wheel, or checkout
