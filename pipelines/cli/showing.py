"""What `recsys show` prints."""

from collections.abc import Sequence

from pipelines.report.examples import Item, examples
from pipelines.warehouse.database import Database
from pipelines.words import DisplayNames, counted, day, sentence
from recsys.errors import Problem
from recsys.settings import quoted, require_offered


def user_page(db: Database, user: str, only: Sequence[str], history: int) -> str:
    if not db.values("from duckdb_functions() where function_name = 'examples_of'"):
        raise Problem("these results are older than `recsys show`; run the study again")
    board = dict(db.rows("select recommender, family from leaderboard order by place"))
    named = DisplayNames(db)
    aliases = {named(name): name for name in board}  # as the report calls them
    for name in only:
        require_offered("recommender", name, aliases | board)
    (example,) = examples(db, [_test_user(db, user)])
    (fold,) = db.records("from folds where fold = ?", example.hidden[0]["fold"])
    since = f", from {day(fold['starts'])}" if fold["starts"] else ""
    order = ", latest first" if db.value("select has_order from protocol") else ""
    shown = example.history[:history]
    parts = [
        f"User {user}, in test fold {fold['fold']}{since}. A * marks a hit.",
        _part(f"History: {len(shown):,} of {len(example.history):,}{order}", shown),
        _part(f"Hidden: {len(example.hidden):,}", example.hidden),
    ]
    for name in [aliases.get(name, name) for name in only] or board:
        listed = example.lists[name]
        hits = counted(sum(item["hit"] for item in listed), "hit")
        parts.append(_part(f"{named(name)} ({board[name]}): {hits}", listed))
    return "\n\n".join(parts)


def _test_user(db: Database, user: str) -> int:
    tested = "from users semi join test_users using (user_code)"
    if codes := db.values(f"select user_code {tested} where user_id = ?", user):
        return codes[0]
    some = quoted(db.values(f"select user_id {tested} order by user_code limit 3"))
    if not db.values("from users where user_id = ?", user):
        raise Problem(f'the study has no user "{user}"; its users have ids such as {some}')
    raise Problem(
        f'user "{user}" was not tested, so has no hidden items or lists here. Try one of {some}, '
        "or get every user's list with `recsys export STUDY live`"
    )


def _part(heading: str, items: Sequence[Item]) -> str:
    return "\n".join([heading, *(map(_line, items) if items else ["  (nothing)"])])


def _line(item: Item) -> str:
    title, item_id = item["title"], item["item_id"]
    name = sentence(title if title == item_id else f"{title} [{item_id}]")
    if item["part"] == "list":
        return f"  {item['rank']:>2} {'*' if item['hit'] else ' '} {name}"
    return f"  {item['time']:%Y-%m-%d}  {name}" if item["time"] else f"  {name}"
