from typing import NamedTuple

import pytest

from explanet import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = cli.run([str(each) for each in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
