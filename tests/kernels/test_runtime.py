import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from explanet.kernels.runtime import in_parallel

SCRIPT = """
from explanet.kernels.runtime import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""


def run_twice(folder, **environment):
    (folder / "script.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | environment
    command = [sys.executable, folder / "script.py"]
    return [subprocess.check_output(command, env=environment, text=True).split() for _ in range(2)]


def test_a_read_only_install_keeps_its_kernels_in_the_users_cache(tmp_path):
    # A file in the folder's place stops even root.
    (tmp_path / "__pycache__").touch()
    assert run_twice(tmp_path, XDG_CACHE_HOME=str(tmp_path / "cache")) == [["42", "0"], ["42", "1"]]


def test_kernels_run_with_nowhere_to_keep_them(tmp_path):
    (tmp_path / "__pycache__").touch()
    assert run_twice(tmp_path, XDG_CACHE_HOME=os.devnull) == [["42", "0"], ["42", "0"]]


def test_callers_and_nested_calls_share_the_threads():
    def table(size):
        return in_parallel(lambda row: in_parallel(row.__mul__, range(size)), range(size))

    with ThreadPoolExecutor(8) as callers:
        for size, found in enumerate(callers.map(table, range(30))):
            assert found == [[row * column for column in range(size)] for row in range(size)]


@pytest.mark.parametrize("failing", [0, 50, 99])
def test_an_error_on_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda item: sum(range(10_000)) / (item - failing), range(100))
