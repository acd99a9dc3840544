"""What exports call their columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from pipelines.sources.tables.table import loosely


@dataclass(frozen=True)
class Role:
    tiers: tuple[frozenset[str], ...]
    """Names, in tiers from the surest to the least sure."""

    def candidates(self, columns: Iterable[str]) -> list[str]:
        """Return the columns of the surest tier that has any. Whole names go before shortened."""
        shortened = {name: _forms(name) for name in columns}
        whole = {name: forms[:1] for name, forms in shortened.items()}
        for spellings, tier in product([whole, shortened], self.tiers):
            if found := [name for name, forms in spellings.items() if tier.intersection(forms)]:
                return found
        return []

    def fits(self, name: str) -> bool:
        return bool(self.candidates([name]))


def words(name: str) -> list[str]:
    """Split a name such as `unixReviewTime` or `Body (HTML)`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _forms(name: str) -> list[str]:
    """Return a name, then shorter forms of it: dim_user_id and user_pseudo_id are a user_id."""
    parts = words(re.sub(r":(token|float)$", "", name))  # RecBole's headers give a type
    tails = ["".join(parts[start:]) for start in range(len(parts))]
    ends = [parts[0] + parts[-1]] if len(parts) == 3 and parts[-1] == "id" else []
    return tails + ends


def _role(*tiers: Iterable[str]) -> Role:
    return Role(tuple(frozenset(map(loosely, tier)) for tier in tiers))


def _joined(starts: str, ends: str) -> list[str]:
    return [start + end for start, end in product(starts.split(), ends.split())]


def _ids(stems: str) -> list[str]:
    ends = "id no nr number nummer key code uuid uniqueid idx index hash sha1 mbid"
    return _joined(stems, ends) + _joined("id", stems)


_USERS = (
    "user customer cust client reviewer visitor member buyer shopper account profile listener "
    "reader viewer player subscriber kunde kunden cliente usuario utilisateur"
)
_ITEMS = (
    "item product prod article stock movie film book track song game app anime recipe business "
    "video show paper content course news beer place venue artikel produkt produit producto"
)
USER = _role(
    [*_ids(_USERS), "uid", "steamid"],
    [*_USERS.split(), "email"],
    _joined(_USERS, "name email"),
)
ITEM = _role(
    [*_ids(_ITEMS), "iid", "asin", "parentasin", "isbn", "isbn13", "sku", "lineitemsku"],
    [*_ITEMS.split(), *_ids("artist album variant"), "ean", "upc"],
    [*_joined(f"{_ITEMS} lineitem artist", "name title"), "artist"],
)
RATING = _role(
    [
        "rating",
        "ratings",
        "overall",
        "stars",
        "bewertung",
        *_joined("user book star review my", "rating"),
    ],
    ["score", "myscore", "reviewscore", "recommend", "recommended", "isrecommended", "votedup"],
)
_EVENTS = "order invoice purchase transaction event review rating sale bestell"
TIME = _role(
    ["timestamp", "unixtime", "unixreviewtime", "datetime", *_joined(_EVENTS, "timestamp")],
    ["time", "date", "ts", "datum", "fecha", "tdat", *_joined(_EVENTS, "date time datum")],
    [*_joined("created ordered purchased played viewed rated", "at on date"), "dateadded"],
    ["day", "created", "timestampcreated"],
)
QUANTITY = _role(["quantity", "qty", "menge"])
APPROVAL = _role(["label", "click", "clicked", "like", "liked", "purchased", "bought"])
"""Of a yes or no, these say that yes is the better. One named `returned` would not."""
PRICE = _role(["unitprice", "lineitemprice"], ["price", "preis"])
LINE_TOTAL = _role(["linetotal", "revenue", "salesvalue", "sales", "amount"])
TITLE = _role(["title", "name"])
RELEASED = _role(
    [
        *_joined("release publication publish", "date year"),
        *_joined("released published", "at on date"),
        *("released", "yearofpublication", "datefirstavailable"),
    ]
)
ROLES = (USER, ITEM, RATING, TIME, QUANTITY)
HEADERS = {
    "interactions": {name for role in ROLES for tier in role.tiers for name in tier},
    "items": {"id", "title", "name", "description"}.union(*ITEM.tiers),
}
"""Names that mark a row as a file's header, and a sheet as the one to read."""


@dataclass(frozen=True)
class Words:
    """Words that say something about a column, wherever they are in its name."""

    listed: str

    def mark(self, name: str) -> bool:
        found = {form for word in words(name) for form in (word, word.removesuffix("s"))}
        return not found.isdisjoint(self.listed.split())

    def end(self, name: str) -> bool:
        """Whether one is what the name names: a brand in brand_id, but not in brand_url."""
        stems = (word.rstrip("0123456789") for word in words(name) if not _LABELS.mark(word))
        nouns = list(filter(None, stems))
        return bool(nouns) and self.mark(nouns[-1])


_LABELS = Words("id code no nr number key name")
NOT_THE_EVENTS = Words(
    "birth signup registration release publication published ship shipping delivery estimated "
    "due updated cancelled average avg mean total num count play read no not"
)
"""A time or a rating of something other than the interaction."""
BEHAVIOUR = Words(
    "review reviewer comment also similar related bought recommended recommendation shelve "
    "rating rank sale popularity user customer buyer follower liked watched viewed purchased"
)
"""A record of what users did, which would carry test pairs to a model as content."""
TAGS = Words("tag")
NOT_TEXT = Words(
    "id url uri link image img src path price date time at isbn isbn13 asin sku barcode handle "
    "status inventory unit policy video weight dimension shipping number released"
)
TALLY = Words(
    "sold sell seller selling bestseller bestselling order ordered purchase revenue turnover "
    "demand view pageview visit click impression conversion cart wishlist download install play "
    "played playcount listen stream read watch like favorite favourite fan subscriber member vote "
    "star score rated ranking popular trending hot top hit citation return returned refund "
    "stock instock inventory qty quantity available availability soldout featured "
    "avg average mean median total sum units ytd"
)
"""In a column of numbers, codes or flags, a count of what users did, or a result of it."""
MEASURE = Words(
    "price cost msrp rrp year decade age vintage weight mass gram kg lb oz size length width "
    "height depth diameter area capacity cm mm inch ml litre liter sqft page duration runtime "
    "minute episode bedroom bathroom room calorie kcal abv alcohol watt wattage voltage mileage "
    "tempo bpm difficulty preis prix precio prezzo preço jahr année año anno gewicht poids peso"
)
CATEGORY = Words(
    "category categorie subcategory cat genre brand manufacturer maker vendor supplier publisher "
    "author artist director department dept aisle section group class type kind family series "
    "collection style color colour material size language country region platform format level "
    "season gender attribute kategorie marke catégorie marque categoria categoría marca"
)
ID = Words("id key code")
NOT_A_PROPERTY = Words(
    "date datum timestamp created updated modified added last row index unnamed barcode ean upc "
    "gtin isbn isbn13 asin sku status active enabled visible published deleted discontinued"
)
"""A shop's own bookkeeping."""
