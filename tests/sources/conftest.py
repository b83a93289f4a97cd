import pytest

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.sources import open_table


class Opened:
    """A table as plain Python values."""

    def __init__(self, source, **options):
        self.table = open_table(source, ReadOptions(**options))
        self.notes = " ".join(self.table.notes)
        self.types = {name: str(kind) for name, kind in self.table.types.items()}
        self.columns = self.table.database.table("source").to_arrow_table().to_pydict()


@pytest.fixture
def read(tmp_path):
    """Open a source. Bytes, and text with a line end, are first written to a file."""

    def read(source, file="data.csv", **options):
        if isinstance(source, str) and "\n" in source:
            source = source.encode()
        if isinstance(source, bytes):
            (tmp_path / file).write_bytes(source)
            source = tmp_path / file
        return Opened(source, **options)

    return read


@pytest.fixture
def refusal(read):
    """The message with which a source is refused. It must be one line."""

    def refusal(source, **options):
        with pytest.raises(SourceError) as raised:
            read(source, **options)
        assert "\n" not in str(raised.value)
        return str(raised.value)

    return refusal
