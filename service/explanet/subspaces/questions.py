"""The two questions about a row, asked of a table and answered as rows of a result table."""

from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from explanet.covers.selection import Selection
from explanet.covers.target import read_target
from explanet.model.description import Description
from explanet.model.errors import ColumnError, SourceError, counted, listing
from explanet.model.row_options import AspectOptions, ContrastOptions
from explanet.model.sql import identifier
from explanet.model.table import Table
from explanet.subspaces.answers import Points
from explanet.subspaces.contrast import find_contrasts
from explanet.subspaces.outlying import find_aspects
from explanet.subspaces.points import Mask, Numbers, as_points, doubles_sql
from explanet.subspaces.rows import Subjects, find_rows
from explanet.subspaces.wording import aspect_words, contrast_words

Record = dict[str, Any]


class Answers(NamedTuple):
    """The rows of `outlying_aspects` or of `contrast_subspaces`."""

    records: list[Record]
    notes: list[str]


class _Subject(NamedTuple):
    position: int | None
    key: str | None
    values: Points


def outlying_aspects(table: Table, options: AspectOptions) -> Answers:
    found = find_rows(table, options)
    numbers = Numbers.read(found.everything, options, found.key_columns)
    among = _parsed(options.among, table)
    group = _cover(found.everything, among.sql)
    _check_size(group, f"The comparison group ({among})")
    subjects = _subjects(found, numbers)

    # Rows of the group that have the same gaps share one search. Any other row has its own.
    batches: dict[object, list[_Subject]] = {}
    for subject in subjects:
        is_member = subject.position is not None and group[subject.position]
        if options.names_a_row:
            batch = np.isnan(subject.values).tobytes() if is_member else subject.position
            batches.setdefault(batch, []).append(subject)
        elif is_member:
            batches.setdefault(None, []).append(subject)
    records, notes = [], [*table.notes, *numbers.notes]
    for batch_subjects in batches.values():
        answers = _aspects(numbers, group, batch_subjects, options)
        records += [record | {"among": among.sql} for record in answers.records]
        notes += answers.notes
    turns = {subject.position: turn for turn, subject in enumerate(subjects)}
    return Answers(sorted(records, key=lambda each: turns[each["row"]]), list(dict.fromkeys(notes)))


def _aspects(
    numbers: Numbers, group: Mask, subjects: list[_Subject], options: AspectOptions
) -> Answers:
    first = subjects[0]
    known = ~np.isnan(first.values) if options.names_a_row else np.ones(len(first.values), bool)
    is_outsider = first.position is None or not group[first.position]
    columns, rows, notes = numbers.usable(group, known, first.values if is_outsider else None)
    _check_size(rows, "Without the rows that have gaps, the comparison group")
    points, names = numbers.values[np.ix_(rows, columns)], list(compress(numbers.names, columns))
    if is_outsider:
        points, asked = np.vstack([points, first.values[columns]]), {len(points): first}
    else:
        places = (np.cumsum(rows) - 1).tolist()
        asked = {
            places[each.position]: each
            for each in subjects
            if each.position is not None and rows[each.position]
        }

    usual_top = None if options.score == "rank" else 10 if options.names_a_row else 1
    aspects = find_aspects(
        points, list(asked), score=options.score, max_dim=options.max_dim,
        top=options.top or usual_top, exact=options.exact, seed=options.seed,
    )  # fmt: skip
    ordered = np.sort(points.T, axis=1)
    medians, records = np.median(points, axis=0), list[Record]()
    for aspect in aspects.found:
        subject, own = asked[aspect.row], list(aspect.columns)
        values = points[aspect.row, own].tolist()
        below, up_to = (
            [
                np.searchsorted(ordered[at], value, side)
                for at, value in zip(own, values, strict=True)
            ]
            for side in ("left", "right")
        )
        is_same_row = bool(records) and records[-1]["row"] == subject.position
        record = {
            "row": subject.position,
            "key": subject.key,
            "place": records[-1]["place"] + 1 if is_same_row else 1,
            "columns": [names[at] for at in own],
            "z": aspect.z,
            "rank": aspect.rank,
            "ties": aspect.ties,
            "compared": len(points),
            "values": values,
            "typical": medians[own].tolist(),
            "quantiles": (np.add(below, up_to) / 2 / len(points)).tolist(),
            "approximate": bool(aspects.approximations),
        }
        records.append(record | {"description": aspect_words(record)})
    return Answers(records, notes + aspects.approximations)


def contrast_subspaces(table: Table, options: ContrastOptions) -> Answers:
    found = find_rows(table, options)
    classes = list(_classes(found, options))
    spoken_for = {*found.key_columns, *classes[0].columns}
    numbers = Numbers.read(found.everything, options, spoken_for)
    records, notes = [], [*table.notes, *numbers.notes]
    if options.subgroup and options.columns is None and classes[0].columns:
        notes.append(
            f"Skipped {listing(sorted(classes[0].columns))}: the subgroup is defined by it."
        )
    for subject, own_class in zip(_subjects(found, numbers), classes, strict=True):
        # A row without a label is in neither class, but a subgroup's rest is every other row.
        rest = f"NOT ({own_class.sql})" if options.label else f"({own_class.sql}) IS NOT TRUE"
        sides = [(str(own_class), own_class.sql), ("the rest", rest)]
        answers = _contrasts(
            found.everything,
            numbers,
            subject,
            sides[:: 1 if options.mode == "inlying" else -1],
            options,
        )
        records += answers.records
        notes += answers.notes
    return Answers(records, list(dict.fromkeys(notes)))


def _contrasts(
    everything: Selection,
    numbers: Numbers,
    subject: _Subject,
    sides: list[tuple[str, str]],
    options: ContrastOptions,
) -> Answers:
    """`sides` are the name and the SQL of the class to resemble, and of the other one."""
    members = [_cover(everything, sql) for _, sql in sides]
    unlabelled = int(np.sum(~(members[0] | members[1])))
    for (name, _), own in zip(sides, members, strict=True):
        if subject.position is not None:
            own[subject.position] = False
        _check_size(own, f"Without the row itself, the class ({name})")
    columns, rows, notes = numbers.usable(members[0] | members[1], ~np.isnan(subject.values))
    for (name, _), own in zip(sides, members, strict=True):
        _check_size(own & rows, f"Without the rows that have gaps, the class ({name})")
    if unlabelled:
        notes.append(f"Left out {counted(unlabelled, 'row')} without a label.")
    like, unlike = (numbers.values[np.ix_(own & rows, columns)] for own in members)
    query, names = subject.values[columns], list(compress(numbers.names, columns))

    contrasts = find_contrasts(
        like, unlike, query, top=options.top, delta=options.delta, max_dim=options.max_dim,
        standardise=not options.raw, normaliser=options.normaliser, exact=options.exact,
        seed=options.seed,
    )  # fmt: skip
    if not contrasts.found:
        notes.append(
            f"In no set of columns is the row as likely as --delta asks under {sides[0][0]}."
        )
    medians, records = [np.median(each, axis=0) for each in (like, unlike)], []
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
            "typical_like": medians[0][own_columns].tolist(),
            "typical_unlike": medians[1][own_columns].tolist(),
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
        yield from [_parsed(options.subgroup, table)] * count
        return
    label = table.column(options.label)
    own_labels = found.evaluate([identifier(label)])[0].to_pylist()
    for own in own_labels if options.positive is None else [options.positive] * count:
        if own is None:
            raise ColumnError(f'The row has no "{label}". Name its class with --positive.')
        target, _ = read_target(table, label, own, f"{identifier(label)} IS NOT NULL")
        yield Description(filter(None, [target.positive]))


def _subjects(found: Subjects, numbers: Numbers) -> list[_Subject]:
    if found.positions is None:
        [values] = as_points(found.evaluate(doubles_sql(numbers.names) or ["0e0"]))
        return [_Subject(None, found.keys[0], values[: len(numbers.names)])]
    keyed = zip(found.positions, found.keys, strict=True)
    return [_Subject(position, key, numbers.values[position]) for position, key in keyed]


def _parsed(text: str | None, table: Table) -> Description:
    if text is None:
        return Description()
    from explanet.covers.parsing import parse_description

    return parse_description(text, table)


def _cover(everything: Selection, predicate: str) -> Mask:
    return np.array(everything.fetch([f"({predicate}) IS TRUE"])[0], bool)


def _check_size(rows: Mask, name: str) -> None:
    if (count := int(rows.sum())) < 2:
        raise SourceError(f"{name} has {counted(count, 'row')}, and a density needs at least 2.")
