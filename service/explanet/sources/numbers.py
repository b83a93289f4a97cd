"""Numbers written as text, with a decimal point or comma, grouped digits, or a currency sign."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.sources.readings import Reading, count_matches, matches, only
from explanet.sources.wording import excerpt

_OTHER_MARK = {".": ",", ",": "."}
_SPACERS = " \u00a0\u202f'\u2019"
_UNITS = "$€£¥₹%"
_INTEGER = r"-?\d+"
_MOST_LABELS = 20
_EXACT_IN_DOUBLE = 15  # digits
_EXACT_IN_HUGEINT = 38


@dataclass(frozen=True)
class Notation:
    """A way to write numbers: the decimal mark, and the marks that may group thousands."""

    decimal: str
    thousands: str

    @property
    def pattern(self) -> str:
        point, group = re.escape(self.decimal), f"[{self.thousands}]"
        # The third way to write the whole part is the Indian one: 12,34,567.
        indian = r"|[1-9]\d?(,\d\d)+,\d{3}" if "," in self.thousands else ""
        whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+{indian})"
        return rf"-?(({whole}({point}\d*)?|{point}\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"


def notations(options: ReadOptions) -> list[Notation]:
    """The notations that the options leave open."""
    decimal, thousands = options.decimal, options.thousands
    if decimal not in (None, *_OTHER_MARK):
        raise SourceError(f"--decimal must be '.' or ',', not {decimal!r}.")
    if thousands not in (None, *_OTHER_MARK, *_SPACERS, "_") or (decimal and decimal == thousands):
        raise SourceError(
            "--thousands must be a comma, point, space, apostrophe or underscore, and differ from "
            f"--decimal, not {thousands!r}."
        )
    return [
        Notation(mark, other + _SPACERS if thousands is None else thousands.replace(" ", _SPACERS))
        for mark, other in _OTHER_MARK.items()
        if decimal in (None, mark) and thousands != mark
    ]


class NumberColumn:
    """The distinct values of a column, and the notations in which most of them are numbers."""

    def __init__(self, name: str, texts: pa.Array, allowed: list[Notation]) -> None:
        self.name = name
        self.texts, self.remarks = _bare(texts)
        fits = {notation: count_matches(self.texts, notation.pattern) for notation in allowed}
        most = max(fits.values())
        is_code = count_matches(self.texts, r"-?0\d+([.,]\d+)?") > 0
        self.notations = [] if is_code else [n for n in allowed if fits[n] == most > 0]
        self.all_fit = bool(self.notations) and most == len(texts)

    @property
    def shown_marks(self) -> set[str]:
        """The decimal mark, if this column leaves no doubt about it."""
        return {self.notations[0].decimal} if self.all_fit and len(self.notations) == 1 else set()

    def read(self, marks_elsewhere: set[str], points_are_decimal: bool) -> Reading | None:
        """The numbers. Where 1,234 can be read both ways, the other columns must agree on one."""
        if not self.notations:
            return None
        notation = self.notations[0]
        doubtful = self.texts.filter(matches(self.texts, ".*[.,].*"))
        if self.all_fit and len(self.notations) > 1 and len(doubtful):
            example = doubtful[0].as_py()
            marks = marks_elsewhere | ({"."} if points_are_decimal and "." in example else set())
            if len(marks) != 1:
                raise SourceError(
                    f'"{example}" in column "{excerpt(self.name)}" is a fraction or a number of '
                    "thousands, and the file does not show which. Pass --decimal . or --decimal , "
                    "to name the decimal mark."
                )
            notation = next(fit for fit in self.notations if fit.decimal in marks)
        return _converted(only(self.texts, notation.pattern), notation, self.remarks)


def _bare(texts: pa.Array) -> tuple[pa.Array, list[str]]:
    """The texts with a plain minus as their only sign, and without a unit that they share."""
    remarks = []
    if count_matches(texts, f".*([{_UNITS}+\u2212(].*|-)"):
        units = [unit for unit in _UNITS if pc.match_substring(texts, unit).true_count]
        if len(units) == 1:
            unit = rf"[\s\p{{Zs}}]*[{units[0]}][\s\p{{Zs}}]*"
            texts = pc.replace_substring_regex(texts, rf"^([-+(\x{{2212}}]?){unit}|{unit}$", r"\1")
            remarks.append(f"read as numbers without the {units[0]} sign")
        texts = pc.replace_substring_regex(texts, r"^\+([\d.,]|[iI])", r"\1")
        texts = pc.replace_substring(texts, "\u2212", "-")
        # Among a few whole numbers, (1) and 2- are more likely labels than debts.
        debt = r"\(([\d.,]+)\)|([\d.,]+)-"
        debts, has_marks = count_matches(texts, debt), count_matches(texts, r".*\d[.,]\d.*")
        if debts and (units or has_marks or len(texts) > max(debts, _MOST_LABELS)):
            texts = pc.replace_substring_regex(texts, f"^(?:{debt})$", r"-\1\2")
            remarks.append("(1) and 1- read as -1")
    return texts, remarks


def _converted(texts: pa.Array, notation: Notation, remarks: list[str]) -> Reading:
    remarks = list(remarks)
    if grouped := pc.match_substring_regex(texts, f"[{notation.thousands}]").true_count:
        texts = pc.replace_substring_regex(texts, f"[{notation.thousands}]", "")
    if notation.decimal == "," and pc.match_substring(texts, ",").true_count:
        texts = pc.replace_substring(texts, ",", ".")
        remarks.append("read with a decimal comma")
    if grouped:
        remarks.append("read with a separator between thousands")

    if count_matches(texts, _INTEGER) < len(texts) - texts.null_count:
        if count_matches(texts, rf"-?\d{{{_EXACT_IN_DOUBLE + 1},}}"):
            remarks.append(f"long integers among fractions keep {_EXACT_IN_DOUBLE} digits")
        return Reading(texts.cast(pa.float64()), tuple(remarks))
    if count_matches(texts, rf"-?\d{{{_EXACT_IN_HUGEINT + 1},}}"):
        return Reading(texts, (f"kept as text, having over {_EXACT_IN_HUGEINT} digits",))
    try:
        return Reading(texts.cast(pa.int64()), tuple(remarks))
    except pa.ArrowInvalid:
        return Reading(texts.cast(pa.decimal128(_EXACT_IN_HUGEINT, 0)), tuple(remarks))
