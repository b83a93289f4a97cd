"""Any source to one typed relation, and its fingerprint."""

from explanet.sources.addresses import storable
from explanet.sources.fingerprints import fingerprint
from explanet.sources.opening import Source, open_table
from explanet.sources.stamps import stamp

__all__ = ["Source", "fingerprint", "open_table", "stamp", "storable"]
