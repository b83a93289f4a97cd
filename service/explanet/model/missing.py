"""The texts that people write for a missing value."""

# Among numbers, dates or Booleans these mean a missing value. The second kind gets a note.
PLAINLY_MISSING = ("", "na", "n/a", "#n/a", "<na>", "null", "nan", "-nan", "nat", r"\n")
LIKELY_MISSING = (
    *("none", "?", "-", "--", ".", "\u2013", "\u2014"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)
MISSING = PLAINLY_MISSING + LIKELY_MISSING


def means_missing(text: str) -> bool:
    return text.strip().lower() in MISSING
