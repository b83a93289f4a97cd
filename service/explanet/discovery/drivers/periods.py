"""A month or weekday that occurs just once is a period, and is shown as one."""

from dataclasses import replace

import numpy as np

from explanet.discovery.drivers.language import RuleLanguage
from explanet.discovery.drivers.model import Clause, Rule
from explanet.discovery.drivers.sample import unpack


def with_plain_dates(language: RuleLanguage, rule: Rule) -> Rule:
    """The rule with a range of dates in place of their parts, if it selects the same rows.

    `month(day) = 3` would claim a pattern that comes back every year.
    """
    fields = [fine.axis.field for fine in language.axes]
    parted = [fields[clause.axis].column for clause in rule.clauses if fields[clause.axis].part]
    for column in dict.fromkeys(parted):
        whole = next(at for at, field in enumerate(fields) if field.column == column)
        rest = tuple(clause for clause in rule.clauses if fields[clause.axis].column != column)
        fine, rows = language.axes[whole], len(language.sample)
        held = fine.ranks[unpack(rule.cover, rows)]
        shunned = fine.ranks[unpack(language.cover(rest) & ~rule.cover, rows)]
        first, last, end = int(held.min()), int(held.max()), fine.axis.named
        before, after = shunned[shunned < first], shunned[(shunned > last) & (shunned < end)]
        if last == end or not len(before) + len(after):
            continue
        start = fine.axis.roundest_edge(int(before.max()) + 1, first) if len(before) else 0
        stop = fine.axis.roundest_edge(last + 1, int(after.min())) if len(after) else end
        plain = language.rule((*rest, Clause(whole, range(start, stop))))
        if np.array_equal(plain.cover, rule.cover):
            rule = replace(plain, cost=min(plain.cost, rule.cost))
    return rule
