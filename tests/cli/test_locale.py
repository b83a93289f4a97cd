import os
import subprocess
import sys

from tests.tables import base_table


def test_an_ascii_locale_still_prints_the_answer(tmp_path):
    base_table().replace({"a": "Zürich"}).to_csv(tmp_path / "rows.csv", index=False)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "explanet", "explain", tmp_path / "rows.csv", "--target", "y"]
    assert "g = 'Zürich'" in subprocess.check_output(command, env=ascii_only).decode()
