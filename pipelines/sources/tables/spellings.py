"""SQL that reads a number or a time from text, and is null where it cannot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from pipelines.warehouse.database import literal


@dataclass(frozen=True)
class Kind:
    """A kind of value, and the conventions by which people write it."""

    noun: str
    sql_type: str
    setting: str | None
    """The key that chooses among the conventions."""
    conventions: Mapping[str, Callable[[str], str]]
    plain: Callable[[str], str]
    """A short cut for the usual spellings, untrimmed, on which all the conventions agree."""
    usual: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    """Wider short cuts, for once a convention is chosen."""
    blanks: tuple[str, ...] = ("na", "n/a", "#n/a", "nan", "nat", "null", "none", "-")

    def is_given(self, text: str) -> str:
        return f"lower({text}) not in ({', '.join(map(literal, self.blanks))})"

    def read(self, convention: str, text: str, untrimmed: str) -> str:
        """Try the convention's short cut first, as the whole of it is several times slower."""
        short_cut = self.usual.get(convention, self.plain)(untrimmed)
        in_full = self.conventions[convention]("text")
        return f"coalesce({short_cut}, list_transform([{text}], lambda text: {in_full})[1])"

    def by_any_convention(self, text: str) -> str:
        return f"coalesce({', '.join(read(text) for read in self.conventions.values())})"


def _matching(text: str, pattern: str, value: str) -> str:
    return f"when regexp_full_match({text}, {literal(pattern)}) then {value}"


def _decimal(text: str) -> str:
    pattern = r"-?[0-9]{1,15}(\.[0-9]+)?"
    return f"case {_matching(text, pattern, f'{text}::double')} end"


def _whole(text: str) -> str:
    return f"case {_matching(text, r'-?[0-9]{1,15}', f'{text}::double')} end"


_BARE_NUMBER = r"[+-]?(\d{1,99}(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?"


def _with_point(text: str) -> str:
    """Accounts write a negative amount as (1) or 1-, and may add a currency's sign."""
    unpriced = rf"regexp_replace({text}, '\pZ?\p{{Sc}}\pZ?', '')"
    signed = (
        rf"regexp_replace({unpriced}, '^\((.+)\)$|^(.+)-$|^[\x{{2212}}\p{{Pd}}](.+)$', '-\1\2\3')"
    )
    bare = _matching("signed", _BARE_NUMBER, "signed::double")
    grouped = _matching(
        "signed",
        r"[+-]?[1-9]\d{0,2}([,'\pZ]\d{3})+(\.\d*)?",
        r"regexp_replace(signed, '[^\d.-]', '', 'g')::double",
    )
    thumb = _matching("signed", "(?i)true|false", "signed::boolean::double")
    return f"list_transform([{signed}], lambda signed: case {bare} {grouped} {thumb} end)[1]"


def _with_comma(text: str) -> str:
    return _with_point(f"translate({text}, ',.', '.,')")


def _plain_time(text: str) -> str:
    seconds = _matching(text, r"\d{9,10}", f"make_timestamp({text}::bigint * 1000000)")
    millis = _matching(text, r"\d{13}", f"make_timestamp({text}::bigint * 1000)")
    iso = r"[12]\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00(:00)?)?)?"
    return f"case {seconds} {millis} {_matching(text, iso, f'try_cast({text} as timestamp)')} end"


def _counted_time(number: str) -> str:
    """Each unit has a range of its own, for any date from 1973 to 2286."""
    units = " ".join(
        f"when {number} between 1e{8 + zeros} and 1e{10 + zeros} "
        f"then make_timestamp(({number} * 1e{6 - zeros})::bigint)"
        for zeros in (0, 3, 6, 9)
    )
    serial = f"timestamp '1899-12-30' + to_seconds(round({number} * 86400))"
    return f"case when {number} between 20000 and 80000 then {serial} {units} end"


_CLOCK = (
    r"(?:t|at )?(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:([+-])(\d\d):?(\d\d)?(?: \([^)]*\))?)?"  # JavaScript names the zone after its offset
)
_CLOCK_PARTS = "['hour', 'minute', 'second', 'half', 'sign', 'east', 'east_minutes']"
_WEEKDAY_OR_ORDINAL = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b"
# %Y would take 24 as the year 24, so each format with %y comes first.
_NAMED_MONTHS = ["%d %b %y", "%b %d %y", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%b %Y"]


def _written_time(text: str, formats: list[str]) -> str:
    lower = rf"regexp_replace(lower({text}), '\pZ+', ' ', 'g')"
    words = f"regexp_replace({lower}, '{_CLOCK}', ' ')"
    words = rf"regexp_replace({words}, '{_WEEKDAY_OR_ORDINAL}', '\1', 'g')"
    words = rf"trim(regexp_replace({words}, '([a-z]{{3}})[a-z]*|[-/., 年月日]+', '\1 ', 'g'))"
    day = (
        r"if(regexp_full_match(parts.words, '\d{4}( \d+){0,2}'), "
        "try_strptime(parts.words, ['%Y %m %d', '%Y %m', '%Y']), "
        f"try_strptime(parts.words, {[*formats, *_NAMED_MONTHS]}))"
    )
    on_12_hours = "parts.hour::int % 12 + if(parts.half = 'p', 12, 0)"
    hour = f"if(parts.half = '', parts.hour::int, {on_12_hours})"
    # A part that was not written is empty, and a 0 before it makes it a number.
    clock = f"try(make_time({hour}, parts.minute::int, ('0' || parts.second)::double))"
    minutes = "('0' || parts.east)::int * 60 + ('0' || parts.east_minutes)::int"
    offset = f"(parts.sign || '1')::int * ({minutes})"
    time = f"if(parts.hour = '', {day}, {day}::date + {clock} - to_minutes({offset}))"
    parts = f"struct_insert(regexp_extract({lower}, '{_CLOCK}', {_CLOCK_PARTS}), words := {words})"
    # A lambda names the parts, so that they are worked out once.
    return f"list_transform([{parts}], lambda parts: if(year({day}) >= 1000, {time}, null))[1]"


def _time(text: str, *, formats: list[str]) -> str:
    packed = f"try_strptime({text}, ['%Y%m%d', '%Y%m%d%H%M', '%Y%m%d%H%M%S'])"
    counted = _counted_time(f"replace({text}, ',', '.')::double")
    branches = [
        _matching(text, r"[12]\d{3}(\.0)?", f"strptime({text}[:4], '%Y')"),
        _matching(text, r"(19|20)\d{6}(\d{4}|\d{6})?", packed),
        _matching(text, r"\d{5,19}([.,]\d+)?|\d\.\d+[eE]\+?\d\d?", counted),
    ]
    return f"case {' '.join(branches)} else {_written_time(text, formats)} end"


def _truth(text: str) -> str:
    return f"try_cast({text} as boolean)"


NUMBER = Kind(
    "a number",
    "double",
    "decimal",
    {".": _with_point, ",": _with_comma},
    plain=_whole,
    usual={".": _decimal},
)
TIME = Kind(
    "a date",
    "timestamp",
    "date_order",
    {
        "day-first": partial(_time, formats=["%d %m %y", "%d %m %Y"]),
        "month-first": partial(_time, formats=["%m %d %y", "%m %d %Y"]),
        "year-first": partial(_time, formats=["%y %m %d"]),
    },
    plain=_plain_time,
    blanks=(*NUMBER.blanks, "0", "0000-00-00", "0000-00-00 00:00:00"),
)
TRUTH = Kind("true or false", "boolean", None, {"any": _truth}, plain=_truth)
