import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import explanet
from tests.report.cases import MARKUP, cloud, shop
from tests.tables import base_table, cover

NODE_PLACES = """() => document.querySelector(".canvas")._cyreg.cy.nodes()
    .map((node) => [Number(node.id()), node.position()])"""


def node_places(page):
    expect(page.locator(".network")).to_contain_text("drawn")
    return dict(page.evaluate(NODE_PLACES))


def column(page, index):
    return page.locator(f".subgroups td:nth-child({index})").all_inner_texts()


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def test_the_answer_comes_first(open_report, result):
    page, table = open_report(result), shop().dropna()
    expect(page.locator("h1")).to_contain_text(f"{table.delay.mean():.2f} over 1,470 rows")
    expect(page.locator(".drivers h3 .subgroup > :last-child")).to_have_text(
        result.drivers.description.tolist()
    )
    is_express = table["mode"] == "express"
    own, rest = table.delay[is_express].mean(), table.delay[~is_express].mean()
    expect(page.locator(".drivers .means").first).to_have_text(
        re.compile(rf"{own:.2f} \(.* to .*\) against {rest:.2f}")
    )
    expect(page.locator(".notes li")).to_have_text(result.notes)


def test_the_network_gathers_subgroups_round_their_driver_and_a_click_selects(open_report, result):
    page, subgroups = open_report(result), result.subgroups.set_index("subgroup_id")
    places, drivers = node_places(page), list(result.drivers.subgroup_id)
    assert {*drivers, *subgroups.seed_rank.dropna().index} <= places.keys()
    assert len(places) < len(subgroups)
    best = result.look_alikes.sort_values("explained_away").groupby("subgroup_id").driver_id.last()
    drawn = best[best.index.isin(list(places))]
    assert drawn.nunique() == 2
    at = {node: complex(place["x"], place["y"]) for node, place in places.items()}
    for node, driver in drawn.items():
        assert min(drivers, key=lambda each: abs(at[each] - at[node])) == driver

    page.locator(".stage").click(position=places[drawn.index[-1]])
    expect(page.locator(".detail h2")).to_have_text(subgroups.description[drawn.index[-1]])
    assert places.items() <= node_places(page).items()
    page.get_by_label("Per group").select_option("150")
    assert len(node_places(page)) > len(places)


def test_the_panel_shows_interventions_aliases_and_sql(open_report, result):
    page, table = open_report(result, permissions=["clipboard-read"]), shop()
    panel = page.locator(".detail")
    page.locator(".drivers .aside button", has_text="fee").click()
    expect(panel.locator("h2")).to_contain_text("fee")
    panel.get_by_role("button", name="Copy SQL").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    rows, is_other = cover(table, copied), table["mode"] != "express"
    expect(panel.locator(".facts")).to_contain_text(f"rows{rows.sum():,}of all")
    first = panel.locator(".removal").first
    expect(first.locator(".subgroup")).to_contain_text("mode = 'express'")
    expect(first.locator(".stages")).to_have_text(
        f"before{table.delay[rows].mean():.2f} against {table.delay.mean():.2f}"
        f"after{table.delay[rows & is_other].mean():.2f} against {table.delay[is_other].mean():.2f}"
    )

    first.locator(".subgroup").click()
    expect(panel.locator("h3").first).to_have_text("What it explains")
    panel.get_by_role("button", name="Back").click()
    expect(panel.locator("code")).to_have_text(copied)
    page.locator(".drivers h3 button").nth(1).click()
    for name in "region = 'north'", "zone = 'cold'":
        expect(panel.locator("h2, .aliases li").get_by_text(name, exact=True)).to_be_visible()


def test_the_table_sorts_searches_and_turns_pages(open_report, result):
    page, subgroups = open_report(result), result.subgroups
    table = page.locator(".subgroups")
    assert list(map(float, column(page, 6))) == pytest.approx(
        list(subgroups.pagerank.nlargest(20)), rel=0.01
    )
    table.get_by_role("button", name="Seed", exact=True).click()
    assert column(page, 1)[:3] == list(subgroups.sort_values("seed_rank").description[:3])
    for _ in range(2):
        table.get_by_role("button", name="Rows").click()
    table.get_by_role("button", name="Next").click()
    assert column(page, 2) == [f"{each:,}" for each in sorted(subgroups["size"])[20:40]]

    page.get_by_label("Search subgroups").fill("NORTH fee")
    names = pd.concat([subgroups, result.aliases]).groupby("subgroup_id").description.sum()
    found = sum(names.str.contains("north") & names.str.contains("fee"))
    expect(table.get_by_role("status")).to_have_text(f"1 to {min(found, 20)} of {found}")
    page.get_by_label("Search subgroups").fill("no such thing")
    expect(table.get_by_role("status")).to_have_text("No subgroup matches.")


def test_it_works_by_keyboard_at_phone_width(open_report, result):
    page = open_report(result, width=360, color_scheme="dark")
    panel, driver = page.locator(".detail"), page.locator(".drivers h3 button").first
    expect(panel).to_be_hidden()
    for key in "Tab", "Enter", "Tab", "Enter":
        page.keyboard.press(key)
    expect(panel).to_be_focused()
    expect(panel.locator("h2")).to_have_text(result.drivers.description[0])
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(driver).to_be_focused()
    assert all(0 < place["x"] < 360 for place in node_places(page).values())
    assert overflow(page) == 0


def test_a_finger_on_the_network_scrolls_the_page(open_report, result):
    page = open_report(result, width=390, has_touch=True, is_mobile=True)
    node_places(page)
    page.locator(".stage").evaluate("(stage) => stage.scrollIntoView()")
    start = page.locator(".cloud").first.bounding_box()
    screen, title = page.context.new_cdp_session(page), page.locator(".network h2")
    expect(title).not_to_be_in_viewport()
    for step in range(20):
        point = {"x": start["x"] + 100, "y": start["y"] + 100 + 25 * step}
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    expect(title).to_be_in_viewport()


def test_nothing_stands_out(open_report):
    noise = base_table().assign(y=np.random.default_rng(3).normal(size=600))
    page = open_report(explanet.explain(noise, target="y"))
    expect(page.locator("h2")).to_have_text(["Nothing stands out"])


def test_a_network_without_drivers_is_still_drawn(open_report):
    noise = shop().assign(delay=np.random.default_rng(3).normal(size=1500))
    given = ["fee > 1", "fee > 2", "weight < 1", "mode = 'none'"]
    page = open_report(explanet.explain(noise, target="delay", subgroups=given))
    expect(page.locator(".nothing")).to_be_visible()
    assert len(node_places(page)) == len(given)
    page.locator(".subgroups").get_by_role("button", name="mode = 'none'").click()
    expect(page.locator(".detail")).not_to_contain_text(re.compile("NaN|null|undefined"))


def test_a_row_is_plotted_against_the_others_and_against_both_classes(open_report):
    table = cloud()
    result = explanet.explain(table, target="c")
    result.outlying_aspects(0)
    result.contrast_subspaces(0, label="kind")
    page = open_report(result, width=390)
    marks = page.locator(".chart [aria-label=dot]")
    expect(page.locator(".tab[aria-pressed=true] b")).to_have_text("a, b")
    expect(marks.first.locator("> *")).to_have_count(len(table) - 1)
    page.locator(".tab", has=page.get_by_text("b", exact=True)).click()
    expect(page.locator("svg[aria-label='The distribution of b']")).to_be_visible()

    page.locator(".row-list button").last.click()
    expect(page.locator(".question h3")).to_contain_text("most like kind = 'low'")
    sizes = table.kind[1:].value_counts()
    expect(page.locator(".answer .key > *")).to_have_text(
        ["row 0", f"kind = 'low' ({sizes['low']})", f"the rest ({sizes['high']})"]
    )
    expect(page.locator(".chart [aria-label=rect]")).to_have_count(2)
    assert overflow(page) == 0


def marked_up():
    table = shop(rows=600)
    table["mode"] = table["mode"].replace("express", MARKUP[1])
    table = table.rename(columns={"mode": MARKUP[0], "delay": MARKUP[2], "fee": f"{MARKUP[0]}2"})
    result = explanet.explain(table, target=MARKUP[2])
    result.outlying_aspects(0)
    return result


def test_markup_shows_as_text(open_report):
    page = open_report(marked_up())
    page.locator(".tab", has_text=MARKUP[0]).first.click()
    page.locator(".stage").hover(position=next(iter(node_places(page).values())))
    expect(page.locator("h1")).to_contain_text(MARKUP[2])
    expect(page).to_have_title(f"{MARKUP[2]} · explanet")
    for part in ".drivers", ".stage", ".tip", ".subgroups", ".detail h2", ".sql":
        expect(page.locator(part)).to_contain_text(MARKUP[0])
        expect(page.locator(part)).to_contain_text(MARKUP[1])
    expect(page.locator(".chart").first).to_contain_text(MARKUP[0])
    expect(page.locator("img, u, #app script")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_without_scripts_the_answer_is_still_there(visit, tmp_path):
    marked_up().report(tmp_path / "report.html")
    page = visit((tmp_path / "report.html").as_uri(), java_script_enabled=False)
    expect(page.locator("h1")).to_contain_text(MARKUP[2])
    expect(page.locator("li").first).to_contain_text(MARKUP[1])
    expect(page.locator("img, u")).to_have_count(0)


def test_results_in_one_notebook_leave_it_and_each_other_alone(visit, result, tmp_path):
    cells = result._repr_html_() + marked_up()._repr_html_()
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<!doctype html><meta charset=utf-8><body>{cells}", encoding="utf-8")
    page = visit(notebook.as_uri(), width=1000)
    first, second = (page.frame_locator("iframe").nth(index) for index in range(2))
    expect(second.locator(".drivers")).to_contain_text(MARKUP[1])
    first.locator(".drivers h3 button").nth(1).click()
    expect(first.locator(".detail h2")).to_have_text(result.drivers.description[1])
    first.get_by_role("button", name="Copy SQL").click()
    expect(first.get_by_role("button", name="Copied")).to_be_visible()
    expect(second.locator(".detail")).to_be_hidden()
    expect(page.locator("body > *")).to_have_count(2)
    assert page.evaluate("[window.cytoscape, window.ran]") == [None, None]
