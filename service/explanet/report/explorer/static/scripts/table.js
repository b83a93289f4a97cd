// Every subgroup, to sort and to search, a page at a time.
import { button, el, fill, section } from "./dom.js";
import { count, counted, number, pValue } from "./format.js";

const PAGE_ROWS = 20;

function tableColumns(model) {
  const sought = model.run.direction === "high" ? -1 : 1;
  const rank = (value) => String(value ?? "");
  const column = (key, title, text, sign, help) => ({ key, title, text, sign, help });
  return [
    column("description", "Subgroup", null, 1),
    column("size", "Rows", count, -1),
    column("mean", model.run.is_boolean ? "Rate" : "Mean", model.mean, sought),
    column("wracc", "WRAcc", number, -1, "The deviation, weighed by the root of the size"),
    column("p_value", "p", pValue, 1, "Corrected for the whole search"),
    column("pagerank", "PageRank", number, -1, "High for subgroups that explain others"),
    column("seed_rank", "Seed", rank, 1, "The order in which seeds were selected"),
    column("driver_rank", "Driver", rank, 1),
  ];
}

/** Missing values come last either way. */
function ordering(key, sign) {
  return ({ [key]: a }, { [key]: b }) =>
    a == null || b == null ? (a == null) - (b == null) : sign * ((a > b) - (a < b));
}

export function tableView(model) {
  const columns = tableColumns(model);
  const state = { key: "pagerank", sign: -1, words: [], start: 0 };
  const texts = new Map(
    model.nodes.map((node) => [node, [node.description, ...node.aliases].join("\n").toLowerCase()]),
  );
  const body = el("tbody");
  const tally = el("span.muted", { role: "status" });
  const turn = (label, pages) =>
    button("", () => update({ start: state.start + pages * PAGE_ROWS }), label);
  const [previous, next] = [turn("Previous", -1), turn("Next", 1)];
  const headers = columns.map(({ key, title, sign, help }) => {
    const sort = () => update({ key, sign: state.key === key ? -state.sign : sign, start: 0 });
    return el("th", { scope: "col", title: help }, button("", sort, title));
  });
  let shown = [];

  function update(change) {
    const { key, sign, words, start } = Object.assign(state, change);
    const found = model.nodes.filter((node) =>
      words.every((word) => texts.get(node).includes(word)),
    );
    shown = found.sort(ordering(key, sign)).slice(start, start + PAGE_ROWS);
    const cell = (node, column) =>
      el(
        "td",
        column.text
          ? column.text(node[column.key])
          : button(".quiet", () => model.select(node), node.description),
      );
    fill(
      body,
      shown.map((node) =>
        el(
          "tr",
          columns.map((column) => cell(node, column)),
        ),
      ),
    );
    fill(
      tally,
      found.length
        ? `${count(start + 1)} to ${count(start + shown.length)} of ${count(found.length)}`
        : "No subgroup matches.",
    );
    previous.disabled = start === 0;
    next.disabled = start + PAGE_ROWS >= found.length;
    columns.forEach((column, index) => {
      headers[index].ariaSort = column.key === key ? (sign > 0 ? "ascending" : "descending") : null;
    });
    markSelected();
  }

  function markSelected() {
    shown.forEach((node, index) => {
      body.children[index].ariaCurrent = node === model.selected ? "true" : null;
    });
  }

  const search = el("input", {
    type: "search",
    placeholder: "Search columns and values",
    "aria-label": "Search subgroups",
    oninput: () => update({ words: search.value.toLowerCase().split(/\s+/), start: 0 }),
  });
  model.onSelect(markSelected);
  update({});
  return section(
    "subgroups",
    "Subgroups",
    model.nodes.length < model.subgroup_count &&
      `To stay light, this page holds the drivers, the seeds and the highest PageRanks: ${count(model.nodes.length)} of ` +
        `${counted(model.subgroup_count, "subgroup")}. The result's subgroups table has them all.`,
    el(
      ".card",
      el(".toolbar", search, tally, el("span.pager", previous, next)),
      el(".scroller", el("table", el("thead", el("tr", headers)), body)),
    ),
  );
}
