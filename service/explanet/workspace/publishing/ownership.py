"""Whose a published table is.

The mark is on the table itself. A list of names would go on claiming a table that a user had
dropped and made anew, and a list of ids would not survive a dump and restore.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from explanet.model.errors import PublishError

_MARK = re.compile(r"explanet_[0-9a-f]{16}")


@dataclass(frozen=True)
class Owner:
    id: str

    @property
    def mark(self) -> str:
        return f"explanet_{sha256(self.id.encode()).hexdigest()[:16]}"

    def marked(self, comment: str) -> str:
        return f"{comment} Published as {self.mark}.".lstrip()

    def check(self, labels: Mapping[str, str], place: str) -> None:
        """Refuse unless every table, given with the text that would hold its mark, is ours."""
        for table, label in labels.items():
            if self.mark in label:
                continue
            whose = (
                "belongs to another analysis or workspace"
                if _MARK.search(label)
                else "was not made by explanet"
            )
            raise PublishError(
                f'Will not replace "{table}" in {place}: it {whose}. '
                "Publish under another name, or drop or rename it."
            )
