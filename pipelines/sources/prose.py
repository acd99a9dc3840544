"""Regular expressions that tell words from codes, and titles from other text."""

# Letters with their vowel signs, apart from any digit; or a script that leaves no spaces.
WORD = (
    r"(^|[^\pL\pM\d])\pL[\pL\pM]+($|[^\pL\pM\d])"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{2}"
)
NO_TITLE = r"(?s).{150}|^[\d.,]+ \pL{1,3}$"  # a description, or a measure such as "12 kg"
