from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

import explanet
from tests.report.cases import MARKUP, shop
from tests.serving import serving


class Served(NamedTuple):
    address: str
    folder: Path
    write: str
    read: str


def write_orders(folder, **settings):
    shop(**settings).replace("express", MARKUP[0]).to_csv(folder / "orders.csv", index=False)


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    """A real server with two analyses that have no result yet. The source of `broken` is gone."""
    folder = tmp_path_factory.mktemp("served")
    workspace = explanet.Workspace(folder / "workspace")
    write_orders(folder)
    shop(rows=100).to_csv(folder / "gone.csv", index=False)
    for name, file in ("orders", "orders.csv"), ("broken", "gone.csv"):
        workspace.add(name, folder / file, target="delay")
    (folder / "gone.csv").unlink()
    with serving(workspace) as server:
        yield Served(f"{server.url}/", folder, server.token, workspace.tokens.create("r", "read"))


def test_the_page_asks_for_a_token_and_keeps_it_for_the_tab(visit, served):
    page = visit(served.address, width=390, refusals=[401, 403, 404])
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not accept that token")
    page.get_by_label("Token").fill(served.read)
    page.keyboard.press("Enter")
    expect(page.locator(".status h2")).to_have_text(["broken", "orders"])
    page.reload()
    page.get_by_role("button", name="Refresh").last.click()
    expect(page.get_by_role("status").last).to_contain_text("write")
    page.goto(f"{served.address}#/missing")
    expect(page.get_by_role("alert").first).to_contain_text("missing")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_a_failure_shows_in_the_list(visit, served):
    page = visit(f"{served.address}#token={served.write}")
    card = page.locator(".status", has_text="broken")
    card.get_by_role("button", name="Refresh").click()
    expect(card.locator(".pill")).to_contain_text("Failed")
    expect(card.get_by_role("alert")).to_contain_text("gone.csv")
    assert page.url == served.address


def test_refreshing_shows_progress_the_result_and_what_changed(visit, served):
    page = visit(f"{served.address}#token={served.write}", refusals=[422])
    page.get_by_role("link", name="orders").click()
    expect(page.locator(".nothing h2")).to_have_text("No result yet")
    refresh = page.get_by_role("button", name="Refresh")
    refresh.click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".drivers h3").first).to_contain_text(MARKUP[0])
    expect(page.locator(".network")).to_contain_text("drawn")

    write_orders(served.folder, seed=1, express=8)
    refresh.click()
    expect(page.locator(".changes li", has_text="stronger")).to_contain_text(MARKUP[0])
    course = page.locator(".series li", has_text=MARKUP[0]).first
    expect(course.locator("[aria-label=dot] circle")).to_have_count(2)
    refresh.click()
    expect(page.locator(".status")).to_contain_text("has not changed")
    expect(page.locator(".runs .pill")).to_contain_text(["Unchanged", "Refreshed", "Refreshed"])

    page.locator(".drivers h3 button").nth(1).click()
    expect(page.locator(".detail .eyebrow")).to_contain_text("Driver 2")
    for asked, answer in ("99999", "no row 99999"), ("customer=secret-7", "Where row 7 is"):
        page.locator(".ask input").fill(asked)
        page.keyboard.press("Enter")
        expect(page.locator(".ask")).to_contain_text(answer)
    expect(page.locator("img")).to_have_count(0)
    page.get_by_role("link", name="All analyses").click()
    expect(page.locator(".status", has_text="orders")).to_contain_text("Up to date")
