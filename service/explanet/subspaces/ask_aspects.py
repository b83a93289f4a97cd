"""Ask a table for outlying aspects, and answer in rows of `outlying_aspects`."""

from contextlib import suppress
from itertools import compress, groupby
from operator import attrgetter

import numpy as np

from explanet.model.errors import ColumnError, LimitError, SourceError, counted
from explanet.model.row_options import AspectOptions
from explanet.model.table import Table
from explanet.subspaces.outlying import find_aspects
from explanet.subspaces.points import Mask, Numbers, Usable, medians
from explanet.subspaces.questions import (
    Answers,
    Record,
    Subject,
    check_rows,
    cover,
    parsed,
    subjects_of,
)
from explanet.subspaces.rows import find_rows
from explanet.subspaces.wording import aspect_words

MOST_GAP_PATTERNS = 100
"""Each pattern of gaps takes a search of its own, so a question about every row has a limit."""


def outlying_aspects(table: Table, options: AspectOptions) -> Answers:
    found = find_rows(table, options)
    numbers = Numbers.read(found.everything, options, found.key_columns)
    among = parsed(options.among, table)
    group = cover(found.everything, among.sql)
    check_rows(group, f"The comparison group ({among})")
    subjects = subjects_of(found, numbers)
    if options.names_a_row:
        records, notes = _named_rows(numbers, group, subjects, options)
    else:
        records, notes = _every_row(numbers, group, list(compress(subjects, group)), options)
    turns = {subject.position: turn for turn, subject in enumerate(subjects)}
    records.sort(key=lambda record: turns[record["row"]])
    return Answers(
        [record | {"among": among.sql} for record in records],
        list(dict.fromkeys([*table.notes, *numbers.notes, *notes])),
    )


def _named_rows(
    numbers: Numbers, group: Mask, subjects: list[Subject], options: AspectOptions
) -> Answers:
    # Rows of the group that have the same gaps share one search. Any other row has its own.
    batches: dict[object, list[Subject]] = {}
    for each in subjects:
        batch = np.isnan(each.values).tobytes() if _is_in(each, group) else each.position
        batches.setdefault(batch, []).append(each)
    answers = Answers([], [])
    for own in batches.values():
        outsider = None if _is_in(own[0], group) else own[0].values
        usable = numbers.usable(group, ~np.isnan(own[0].values), outsider)
        records, approximations = _search(numbers, usable, own, options, len(batches))
        answers.records.extend(records)
        answers.notes.extend(usable.notes + approximations)
    return answers


def _every_row(
    numbers: Numbers, group: Mask, subjects: list[Subject], options: AspectOptions
) -> Answers:
    """The complete rows first. Then the others, each in the columns that it has."""
    every_column = np.ones(len(numbers.names), bool)
    usable, filled = numbers.usable(group, every_column), numbers.well_filled(group, every_column)
    complete = [each for each in subjects if _is_in(each, usable.rows)]
    records, notes = _search(numbers, usable, complete, options, searches=1)

    patterns: dict[bytes, list[Subject]] = {}
    for each in subjects:
        if not _is_in(each, usable.rows):
            patterns.setdefault(np.isnan(each.values[filled]).tobytes(), []).append(each)
    commonest = sorted(patterns.values(), key=len, reverse=True)[:MOST_GAP_PATTERNS]
    answered = estimated = 0
    for own in commonest:
        # Rows with nothing to compare, or too many for the time, must not cost the rest an answer.
        with suppress(ColumnError, SourceError, LimitError):
            narrower = numbers.usable(group, filled & ~np.isnan(own[0].values))
            own = [each for each in own if _is_in(each, narrower.rows)]
            more, approximations = _search(numbers, narrower, own, options, len(commonest))
            records += more
            estimated += len(own) * bool(approximations)
            answered += len(own)
    if answered:
        notes.append(
            f"Answered for {counted(answered, 'row')} with gaps, using the values present"
            + (f", {estimated:,} with a beam or a sample." if estimated else ".")
        )
    if missed := len(subjects) - len(complete) - answered:
        notes.append(f"There is no answer for {counted(missed, 'row')} with gaps. Try --row.")
    return Answers(records, usable.notes + notes)


def _is_in(subject: Subject, rows: Mask) -> bool:
    return subject.position is not None and bool(rows[subject.position])


def _search(
    numbers: Numbers, usable: Usable, subjects: list[Subject], options: AspectOptions, searches: int
) -> Answers:
    """`subjects` are some of the usable rows, or one other row. The notes are approximations."""
    columns, rows, _ = usable
    check_rows(rows, "Without the rows that have gaps, the comparison group")
    points = numbers.values[np.ix_(rows, columns)]
    if all(_is_in(each, rows) for each in subjects):
        places = np.cumsum(rows) - 1
        asked = {int(places[each.position]): each for each in subjects}
    else:
        points, asked = np.vstack([points, subjects[0].values[columns]]), {len(points): subjects[0]}

    usual_top = None if options.score == "rank" else 10 if options.names_a_row else 1
    aspects = find_aspects(
        points, list(asked), score=options.score, max_dim=options.max_dim,
        top=options.top or usual_top, exact=options.exact, seed=options.seed, searches=searches,
    )  # fmt: skip
    names, records = list(compress(numbers.names, columns)), list[Record]()
    used = {at for aspect in aspects.found for at in aspect.columns}
    ordered = {at: np.sort(points[:, at]) for at in used}
    typical = {at: float(medians(ordered[at])) for at in used}
    for row, own_aspects in groupby(aspects.found, attrgetter("row")):
        for place, aspect in enumerate(own_aspects, 1):
            own = list(aspect.columns)
            below, up_to = (
                np.array([ordered[at].searchsorted(points[row, at], side) for at in own])
                / len(points)
                for side in ("left", "right")
            )
            record = {
                "row": asked[row].position,
                "key": asked[row].key,
                "place": place,
                "columns": [names[at] for at in own],
                "z": aspect.z,
                "density": aspect.density,
                "rank": aspect.rank,
                "ties": aspect.ties,
                "compared": len(points),
                "values": points[row, own].tolist(),
                "typical": [typical[at] for at in own],
                "quantiles": ((below + up_to) / 2).tolist(),
                "approximate": bool(aspects.approximations),
            }
            records.append(record | {"description": aspect_words(record, up_to, 1 - below)})
    return Answers(records, aspects.approximations)
