"""Peak memory of reading five million generated orders from a PostgreSQL server of its own."""

import os
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.watcher import Watcher
from tests.postgres import running_server

ORDERS = """
create table orders as
select 'customer-' || n * 7919 % 400000 as user_id,
    lpad((n * 104729 % 49999)::text, 13, '0') as item_id,
    timestamptz '2024-01-01' + n * interval '5 seconds' as paid_at,
    (n % 5000 / 100.0)::numeric(8, 2) as price
from generate_series(1::bigint, 5000000) as n
"""
STUDY = """
[interactions]
database = "SHOP_DATABASE"
query = "select * from orders"
time = "paid_at"
value = "price"
"""


def main():
    with running_server() as server, TemporaryDirectory() as folder:
        server.run(ORDERS)
        os.environ["SHOP_DATABASE"] = server.url
        study = Path(folder, "study.toml")
        study.write_text(STUDY)
        with start_run(locate(study), Path(folder, "home"), Watcher()) as run:
            run.read_inputs()
            rows = run.build.db.value("select count(*) from raw_interactions")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # Linux counts in KiB
    print(f"{rows:,} rows, {peak / 1e9:.2f} GB at the peak, {time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
