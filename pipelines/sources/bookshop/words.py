"""The words that the generated books are made of."""

from typing import NamedTuple


class Genre(NamedTuple):
    name: str
    heroes: list[str]
    things: list[str]
    troubles: list[str]


def _genre(name: str, *lists: str) -> Genre:
    return Genre(name, *(words.split(", ") for words in lists))


GENRES = [
    _genre(
        "Crime",
        "detective, coroner, forger, magistrate, constable, locksmith",
        "alibi, ledger, witness, verdict, ransom, fingerprint, confession, motive",
        "blackmail, poisoning, burglary, perjury, arson, smuggling",
    ),
    _genre(
        "Fantasy",
        "sorceress, knight, alchemist, bard, changeling, falconer",
        "dragon, amulet, throne, spellbook, prophecy, rune, griffin, oath",
        "witchcraft, treason, exile, enchantment, rebellion, famine",
    ),
    _genre(
        "Science fiction",
        "pilot, android, astronomer, colonist, engineer, clone",
        "starship, beacon, reactor, orbit, wormhole, satellite, airlock, nebula",
        "radiation, sabotage, invasion, quarantine, mutation, blackout",
    ),
    _genre(
        "Romance",
        "florist, widow, violinist, governess, baker, painter",
        "wedding, locket, waltz, promise, bouquet, letter, kiss, veil",
        "jealousy, gossip, heartbreak, pride, scandal, longing",
    ),
    _genre(
        "History",
        "general, abbess, printer, merchant, diplomat, weaver",
        "treaty, charter, fortress, dynasty, manuscript, guild, cannon, crown",
        "siege, plague, revolution, taxation, conquest, schism",
    ),
    _genre(
        "Sea stories",
        "captain, stowaway, navigator, diver, whaler, harbourmaster",
        "lighthouse, schooner, compass, reef, anchor, cargo, tide, island",
        "mutiny, shipwreck, piracy, fog, scurvy, thirst",
    ),
    _genre(
        "Cookery",
        "chef, forager, cheesemaker, innkeeper, vintner, beekeeper",
        "recipe, orchard, pantry, feast, oven, harvest, saffron, sourdough",
        "drought, debt, rivalry, blight, rationing, frost",
    ),
    _genre(
        "Nature",
        "botanist, shepherd, ranger, birdwatcher, geologist, climber",
        "glacier, otter, meadow, heron, forest, river, wolf, summit",
        "wildfire, flooding, poaching, erosion, extinction, winter",
    ),
]
MOODS = [
    "Silent", "Last", "Hidden", "Broken", "Golden", "Distant", "Crooked", "Pale", "Stolen",
    "Bitter", "Burning", "Patient", "Scarlet", "Hollow", "Restless", "Forgotten", "Borrowed",
    "Midnight",
]  # fmt: skip
FIRST_NAMES = [
    "Ada", "Bram", "Cleo", "Dev", "Edda", "Femi", "Greta", "Hugo", "Ines", "Jun", "Kofi", "Lena",
    "Milo", "Nadia", "Otto", "Pia", "Quinn", "Rosa", "Sami", "Tove", "Uma", "Vik", "Wren", "Yara",
]  # fmt: skip
NAME_STARTS = [
    "Ash", "Bel", "Cor", "Dun", "El", "Fen", "Gal", "Har", "Is", "Kel", "Lor", "Mar", "Nor", "Os",
    "Pen", "Quil", "Ros", "Sel", "Thorn", "Ul", "Ver", "Wyn", "Yar", "Zan",
]  # fmt: skip
NAME_MIDDLES = ["", "a", "en", "i", "o", "er", "an", "el", "is", "un", "ing", "ol", "et", "ar"]
PLACE_ENDS = ["wick", "mouth", "dale", "holm", "ford", "mere", "haven", "moor", "stead", "gate"]
SURNAME_ENDS = ["by", "ton", "ley", "sen", "ski", "ard", "ova", "ett", "ini", "quist"]

TITLES = [
    "The {mood} {Thing}",
    "The {Hero}'s {Thing}",
    "The {Thing} of {place}",
    "{Trouble} in {place}",
    "{mood} {Trouble}",
]
BLURBS = [
    "In {place}, the {hero} {name} must save the {thing} from {trouble}.",
    "When {trouble} comes to {place}, only the {hero} {name} knows the truth about the {thing}.",
    "{name} the {hero} returns to {place}, and finds {trouble} where the {thing} used to be.",
]
ENDINGS = [
    "A tale of {trouble} and one {mood} {thing}.",
    "But the {mood} {thing} has a price.",
    "Readers will not forget the {hero} or the {thing}.",
]
