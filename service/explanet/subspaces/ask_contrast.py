"""Ask a table for contrast subspaces, and answer in rows of `contrast_subspaces`."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from explanet.covers.selection import Selection
from explanet.covers.target import read_target
from explanet.model.description import Description
from explanet.model.errors import ColumnError, counted, listing
from explanet.model.row_options import ContrastOptions
from explanet.model.sql import identifier
from explanet.model.table import Table
from explanet.subspaces.contrast import find_contrasts
from explanet.subspaces.points import Numbers, medians
from explanet.subspaces.questions import (
    Answers,
    Subject,
    check_rows,
    cover,
    parsed,
    subjects_of,
)
from explanet.subspaces.rows import Subjects, find_rows
from explanet.subspaces.wording import contrast_words


def contrast_subspaces(table: Table, options: ContrastOptions) -> Answers:
    found = find_rows(table, options)
    classes = list(_classes(found, options))
    spoken_for = {*found.key_columns, *classes[0].columns}
    numbers = Numbers.read(found.everything, options, spoken_for)
    records, notes = [], [*table.notes, *numbers.notes]
    if options.subgroup and options.columns is None and classes[0].columns:
        notes.append(f"Skipped {listing(sorted(classes[0].columns))}: used by the subgroup.")
    for subject, own_class in zip(subjects_of(found, numbers), classes, strict=True):
        # A row without a label is in neither class, but a subgroup's rest is every other row.
        rest = f"NOT ({own_class.sql})" if options.label else f"({own_class.sql}) IS NOT TRUE"
        sides = [(str(own_class), own_class.sql), ("the rest", rest)]
        answers = _contrasts(
            found.everything,
            numbers,
            subject,
            sides[:: 1 if options.mode == "inlying" else -1],
            options,
            searches=len(classes),
        )
        records += answers.records
        notes += answers.notes
    return Answers(records, list(dict.fromkeys(notes)))


def _contrasts(
    everything: Selection,
    numbers: Numbers,
    subject: Subject,
    sides: list[tuple[str, str]],
    options: ContrastOptions,
    searches: int,
) -> Answers:
    """`sides` are the name and the SQL of the class to resemble, and of the other one."""
    members = [cover(everything, sql) for _, sql in sides]
    unlabelled = int(np.sum(~(members[0] | members[1])))
    for (name, _), own in zip(sides, members, strict=True):
        if subject.position is not None:
            own[subject.position] = False
        check_rows(own, f"Without the row itself, the class ({name})")
    columns, rows, notes = numbers.usable(members[0] | members[1], ~np.isnan(subject.values))
    for (name, _), own in zip(sides, members, strict=True):
        check_rows(own & rows, f"Without the rows that have gaps, the class ({name})")
    if unlabelled:
        notes.append(f"Left out {counted(unlabelled, 'row')} without a label.")
    like, unlike = (numbers.values[np.ix_(own & rows, columns)] for own in members)
    query, names = subject.values[columns], list(compress(numbers.names, columns))

    contrasts = find_contrasts(
        like, unlike, query, top=options.top, delta=options.delta, max_dim=options.max_dim,
        standardise=not options.raw, normaliser=options.normaliser, exact=options.exact,
        seed=options.seed, searches=searches,
    )  # fmt: skip
    if not contrasts.found:
        notes.append(
            f"In no set of columns is {subject.name} as likely under {sides[0][0]} as --delta "
            "asks. Lower it to see the nearest."
        )
    elif contrasts.found[0].log_contrast <= 0:
        notes.append(
            f"In none of these columns is {subject.name} more like {sides[0][0]} than like "
            f"{sides[1][0]}."
        )
    typical_like, typical_unlike, records = medians(like), medians(unlike), []
    for place, contrast in enumerate(contrasts.found, 1):
        own_columns = list(contrast.columns)
        record = {
            "row": subject.position,
            "key": subject.key,
            "place": place,
            "columns": [names[at] for at in own_columns],
            "log_contrast": contrast.log_contrast,
            "log_like": contrast.log_like,
            "log_unlike": contrast.log_unlike,
            "values": query[own_columns].tolist(),
            "typical_like": typical_like[own_columns].tolist(),
            "typical_unlike": typical_unlike[own_columns].tolist(),
            "approximate": bool(contrasts.approximations),
            "like_class": sides[0][0],
            "unlike_class": sides[1][0],
            "like_predicate": sides[0][1],
            "unlike_predicate": sides[1][1],
        }
        records.append(record | {"description": contrast_words(record)})
    return Answers(records, notes + contrasts.approximations)


def _classes(found: Subjects, options: ContrastOptions) -> Iterator[Description]:
    """For each row, the class that is held against the rest."""
    table, count = found.everything.table, len(found.positions or [None])
    if options.label is None:
        yield from [parsed(options.subgroup, table)] * count
        return
    label = table.column(options.label)
    own_labels = found.evaluate([identifier(label)])[0].to_pylist()
    for own in own_labels if options.positive is None else [options.positive] * count:
        if own is None:
            raise ColumnError(
                f'A row asked about has no "{label}". Name its class with --positive.'
            )
        target, _ = read_target(table, label, own, f"{identifier(label)} IS NOT NULL")
        yield Description(filter(None, [target.positive]))
