"""Any source to one typed relation, and its fingerprint."""

from explanet.sources.fingerprints import fingerprint
from explanet.sources.opening import Source, open_table

__all__ = ["Source", "fingerprint", "open_table"]
