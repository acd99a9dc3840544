"""The tables that rank recommenders: means and spreads, the best two, and a model's gain."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pipelines.compare.means import NamesByStudy
from pipelines.report.grid import Cell, Grid, column_texts
from pipelines.warehouse.database import Database
from pipelines.words import counted

Row = Mapping[str, Any]
_STANDINGS = """
    select * from standings
    join measures using (study, metric, k, measure)
    join (select study, nth as study_place from studies) using (study)
"""
_BLANK = Cell(None, "")
MARKS = "The best is in bold, and the second is underlined."
_GAIN_KEY = (
    "The gain is over the strongest of the rest in that column. * Significant (two-sided paired "
    "t-test, with Holm's correction over the data set's measures, p < 0.05). Each user counts "
    "once, however many seeds tested them."
)


def overview(db: Database, names: NamesByStudy) -> Grid:
    """Return each recommender by data set, on that study's primary metric."""
    rows = db.records(f"{_STANDINGS} where is_primary order by study_place, position")
    columns = _grouped(rows, "study")
    measures = {study: own[0]["measure"] for study, own in columns.items()}
    shared = rows[0]["measure"] if len(set(measures.values())) == 1 else None
    header = [study if shared else f"{study}, {measures[study]}" for study in columns]
    cells = [
        {names[study](name): cell for name, cell in _ranked(own).items()}
        for study, own in columns.items()
    ]
    shown = dict.fromkeys(name for column in cells for name in column)
    return Grid(
        f"{shared or 'Accuracy'} by data set",
        _key(db),
        ["Recommender", *header],
        [[Cell(name, name), *(column.get(name, _BLANK) for column in cells)] for name in shown],
    )


def results(db: Database, names: NamesByStudy) -> Grid:
    """Return the chosen measures, with a block of rows for each of these studies."""
    rows = db.records(f"{_STANDINGS} where is_shown order by study_place, nth, position")
    rows = [row for row in rows if row["study"] in names]
    blocks = _grouped(rows, "study")
    measures = list(_grouped(sorted(rows, key=lambda row: row["nth"]), "measure"))
    body: list[list[Cell]] = []
    rules, has_gains = [], False
    for study, own in blocks.items():
        columns = {name: _ranked(column) for name, column in _grouped(own, "measure").items()}
        block = [
            [Cell(name, names[study](name))]
            + [columns.get(measure, {}).get(name, _BLANK) for measure in measures]
            for name in _grouped(own, "recommender")
        ]
        rules.append(len(body))
        if gains := _gains(db, study, measures, names[study]):
            rules.append(len(body) + len(block))
            has_gains = True
        for nth, row in enumerate(block + gains):
            label = _BLANK if nth else Cell(study, study)
            body.append([label, *row] if len(names) > 1 else row)
    caption = f"{_key(db)} {_GAIN_KEY}" if has_gains else _key(db)
    for study, lacks in db.rows("select study, lacks from studies where lacks != [] order by nth"):
        if study in names:
            caption += f" The study {study} lacks {' and '.join(lacks)}."
    header = ["Data set"] if len(names) > 1 else []
    return Grid("Results", caption, [*header, "Recommender", *measures], body, rules[1:])


def _key(db: Database) -> str:
    seeds = db.value("select max(seeds) from studies")
    figures = (
        f"Mean ± standard deviation over {counted(seeds, 'seed')}." if seeds > 1 else "One seed."
    )
    return f"{figures} {MARKS}"


def _ranked(column: Sequence[Row]) -> dict[str, Cell]:
    # They are formatted together, so that they have the same decimals.
    texts = column_texts([row["mean"] for row in column] + [row["sd"] for row in column])
    means, spreads = texts[: len(column)], texts[len(column) :]
    # A score of 0 earns no place, and nor does a tie of all.
    is_contest = len({row["place"] for row in column}) > 1
    return {
        row["recommender"]: Cell(
            row["mean"],
            f"{mean} ± {sd}" if sd else mean,
            best=is_contest and row["place"] == 1,
            second=row["place"] == 2 and row["mean"] > 0,
        )
        for row, mean, sd in zip(column, means, spreads, strict=True)
    }


def _gains(
    db: Database, study: str, measures: Sequence[str], named: Callable[[str], str]
) -> list[list[Cell]]:
    """Return a row of gains for each rival, as that can differ by column, and one of p-values."""
    found = db.records(
        "from gains join studies using (study) join measures using (study, measure) "
        "where study = ? and recommender = model and is_shown order by measures.nth",
        study,
    )
    if not found:
        return []
    lines: dict[str, dict[str, Cell]] = {}
    tests = {}
    for row in found:
        label = f"Gain of {named(row['model'])} over {named(row['strongest_other'])}"
        gain = "" if row["gain"] is None else f"{row['gain']:+.1%}"
        marked = bool(gain and row["significant"])
        lines.setdefault(label, {})[row["measure"]] = Cell(row["gain"], gain, marked=marked)
        if (p := row["p_holm"]) is not None:
            tests[row["measure"]] = Cell(p, "<0.001" if p < 0.001 else f"{p:.3f}")
    return [
        [Cell(None, label), *(cells.get(measure, _BLANK) for measure in measures)]
        for label, cells in [*lines.items(), ("p-value", tests)]
    ]


def _grouped(rows: Iterable[Row], key: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups
