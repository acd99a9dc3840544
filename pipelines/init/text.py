"""The [text] table."""

from pipelines.init.draft import Section
from pipelines.init.sample import Sample

# Words that English prose is full of, and other languages seldom have.
_ENGLISH = r"(?i)\b(the|and|of|with)\b"
_LEAST_ENGLISH = 0.05


def draft_text(sample: Sample, attributes: list[str]) -> Section:
    section = Section("text")
    if max(sample.share(sample.own_name(name), _ENGLISH) for name in attributes) >= _LEAST_ENGLISH:
        section.set("stop_words", "english")
    else:
        reason = 'The text does not look like English prose. You may list words: ["der", "die"].'
        section.set("stop_words", "none", reason)
    return section
