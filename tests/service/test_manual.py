"""docs/service.md names what the server has."""

import re
from pathlib import Path

from explanet.model.serving import ServeOptions

PAGE = (Path(__file__).parents[2] / "docs" / "service.md").read_text()


def test_the_metrics_are_those_served(server):
    with server.http() as http:
        served = re.findall(r"# TYPE (explanet_\w+)(?<!_created) ", http.get("/metrics").text)
    assert set(re.findall(r"`(explanet_\w+)`", PAGE)) == set(served)


def test_every_option_of_serve_is_described():
    flags = [f"`--{name.replace('_', '-')}`" for name in ServeOptions.model_fields]
    assert [flag for flag in flags if flag not in PAGE] == []
