"""Everything that touches the world: study files, sources, DuckDB, Dagster and the report."""

from pathlib import Path

_HERE = Path(__file__).parent
SQL = _HERE / "sql" if (_HERE / "sql").is_dir() else _HERE.parent / "sql"  # wheel, or checkout
