"""Times our recommenders on the work of the peers' harness: ten folds, from matrices to lists.

    python benchmarks/kernels.py --json     ours alone, one line a task
    python benchmarks/kernels.py            ours and the peers in turn; needs the `bench` extra

The harness, `peers.py`, is not part of this project; --harness names its folder. It supplies the
data, the folds, the term weights and MAP, so both sides do the same work. As there, each timing
has its own process, warmed up on a corner of the data.
"""

import argparse
import json
import subprocess
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from recsys.algorithms import Ease, Ials, ItemKnn, Rp3Beta, Sup, Upa, UserKnn
from recsys.content import Content
from recsys.contract import Fold
from recsys.errors import Problem
from recsys.harness import recommend_all
from recsys.matrices import Csr

HARNESS = Path(__file__).resolve().parents[2] / "shared" / "bench"
PEERS = ["similaripy", "sparse_dot_topn", "irspack", "implicit", "sklearn"]
PATIENCE = 20  # a peer is stopped once its process has taken this many times as long as ours,
CLOSE = 1.3  # or as the fastest peer's
START_UP_SECONDS = 10  # allowed on top, as the libraries' imports differ
MODELS = {  # with the harness's settings
    "user-knn": UserKnn(neighbours=75),
    "sup": Sup(neighbours=50),
    "upa": Upa(terms=100),
    "item-knn": ItemKnn(neighbours=50),
    "rp3beta": Rp3Beta(neighbours=100, alpha=1.0, beta=0.6),
    "ease": Ease(l2=500.0),
    "ials": Ials(factors=64, epochs=15, alpha=9.0, l2=50.0),
}
TASKS = ["tfidf", *MODELS]
AVAILABLE = [task for task in TASKS if task != "ials" or find_spec("irspack")]


class GivenWeights(Content):
    """scikit-learn's TF-IDF, which the peers use and which differs a little from the paper's."""

    def __init__(self, texts):
        from sklearn.feature_extraction.text import TfidfVectorizer

        super().__init__()
        vectorizer = TfidfVectorizer(stop_words="english", min_df=2, norm=None, dtype=np.float32)
        self._weights = Csr(vectorizer.fit_transform(texts))

    def vectors(self, *settings):
        return self._weights


def time_once(peers, task, matrix, texts):
    if task == "tfidf":
        start = time.perf_counter()
        weights = Content(pl.DataFrame({"text": texts})).vectors()
        return {"wall_s": time.perf_counter() - start, "nnz": weights.nnz}
    model, folds = MODELS[task], peers.split(matrix)
    content = GivenWeights(texts) if model.family == "content" else Content()
    start = time.perf_counter()
    own = [Fold(Csr(fold.train), fold.users, Csr(fold.train)) for fold in folds]
    found = list(recommend_all(model, own, content, peers.TOP))
    wall = time.perf_counter() - start
    lists = peers.pad([row for ranking in found for row in ranking.rows()])
    hidden = np.vstack([fold.hidden for fold in folds])
    return {"wall_s": wall, "map10": round(peers.map_at_10(lists, hidden), 4)}


def work(options):
    sys.path.append(str(options.harness))
    peers = import_module("peers")
    matrix, texts = peers.load(*options.data)
    items = np.argsort(-matrix.getnnz(axis=0))[:500]
    users = np.argsort(-matrix[:, items].getnnz(axis=1))[:200]
    corner = matrix[users][:, items].sorted_indices()
    time_once(peers, options.worker, corner, [texts[item] for item in items])
    try:
        figures = time_once(peers, options.worker, matrix, texts)
    except Problem as problem:  # EASE, on a large set
        figures = {"refused": str(problem)}
    print(json.dumps({"task": options.worker, **figures}))


def run(*command):
    """Return the line that a timing's process prints, and how long the process took."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *command], check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(done.stdout or "{}"), time.perf_counter() - start


def middle(rows):
    return rows[0] | {"wall_s": round(median(row["wall_s"] for row in rows), 4)}


def measure(task, options):
    """Return our median and the fastest peer's, from rounds in which the sides take turns."""
    interactions, text = options.data
    ours, theirs, racing = [], {}, [] if options.json else options.peers
    for _ in range(options.rounds):
        row, seconds = run(
            __file__, "--worker", task, "--harness", options.harness, "--data", *options.data
        )
        if "refused" in row:
            return row, None
        ours.append(row)
        patience = options.patience * seconds
        for peer in racing:
            row, seconds = run(
                options.harness / "peers.py", interactions, "--text", text, "--tasks", task,
                "--modes", "study", "--timeout", str(patience + START_UP_SECONDS), "--peers", peer,
            )  # fmt: skip
            if "wall_s" in row:
                theirs.setdefault(peer, []).append(row)
                patience = min(patience, CLOSE * seconds)
            elif row:
                print(f"{task}: {peer} is out: {row['error']}", file=sys.stderr)
        times = {peer: middle(rows)["wall_s"] for peer, rows in theirs.items()}
        racing = sorted(
            (it for it in times if times[it] < CLOSE * min(times.values())), key=times.get
        )
    return middle(ours), middle(theirs[racing[0]]) if racing else None


def movielens_files(harness, folder):
    subprocess.run([sys.executable, harness / "inputs.py", folder], check=True)
    return [Path(folder, "ml1m.csv"), Path(folder, "ml1m_text.csv")]


def parser():
    found = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    found.add_argument("--json", action="store_true")
    found.add_argument("--tasks", nargs="+", choices=TASKS, default=AVAILABLE)
    found.add_argument("--peers", nargs="+", default=PEERS)
    found.add_argument("--rounds", type=int, default=5)
    found.add_argument(
        "--patience", type=float, default=PATIENCE, help="stop a peer at this many times our time"
    )
    found.add_argument("--harness", type=Path, default=HARNESS)
    found.add_argument("--data", nargs=2, type=Path, help="pairs and texts; default: MovieLens-1M")
    found.add_argument("--worker", help=argparse.SUPPRESS)
    return found


def main():
    options = parser().parse_args()
    if not (options.harness / "peers.py").exists():
        sys.exit(f"{options.harness} has no peers.py; name its folder with --harness")
    if options.worker:
        work(options)
        return
    with TemporaryDirectory() as folder:
        options.data = options.data or movielens_files(options.harness, folder)
        for task in options.tasks:
            ours, peer = measure(task, options)
            print(json.dumps(ours) if options.json else comparison(ours, peer), flush=True)


def comparison(ours, peer):
    if "refused" in ours:
        return f"{ours['task']:<9} {ours['refused']}"
    line = f"{ours['task']:<9} ours {ours['wall_s']:.3f} s"
    if peer is None:
        return f"{line}; no peer finished. Any that was stopped or failed is named above"
    check = "map10" if "map10" in ours else "nnz"
    return (
        f"{line}, {peer['peer']} {peer['wall_s']:.3f} s: {peer['wall_s'] / ours['wall_s']:.1f}x "
        f"({check} {ours[check]:g} and {peer[check]:g})"
    )


if __name__ == "__main__":
    main()
