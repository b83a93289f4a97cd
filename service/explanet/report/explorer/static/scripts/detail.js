// The selected subgroup: beside the page if there is room, and over it if not.
import { button, el, fill, growingList } from "./dom.js";
import { count, number, percent, pValue } from "./format.js";
import { axisOver, dumbbell, subgroupLink } from "./marks.js";

const EDGES_LISTED = 3;
const LEAST_LISTED = 0.1;

export function detailView(model) {
  const panel = el("aside.detail.card", { "aria-label": "Selected subgroup", tabindex: -1 });
  const trail = [];
  let opener;

  function close() {
    panel.classList.remove("open");
    opener?.focus({ preventScroll: true });
  }

  function show(node) {
    if (trail.at(-1) !== node) trail.push(node);
    const back = () => model.select(trail.splice(-2)[0]);
    const role = [
      node.driver_rank && `Driver ${node.driver_rank}`,
      node.seed_rank && `Seed ${node.seed_rank}`,
    ];
    const bar = el(
      ".toolbar",
      el("span.eyebrow", [...role.filter(Boolean), `Subgroup ${node.id}`].join(" · ")),
      trail.length > 1 && button(".link", back, "Back"),
      button(".close", close, "Close"),
    );
    fill(panel, bar, el("h2", node.description), subgroupParts(model, node));
    panel.scrollTop = 0;
  }

  panel.addEventListener("keydown", (event) => event.key === "Escape" && close());
  model.onSelect((node) => {
    if (!panel.clientWidth) trail.length = 0;
    if (!panel.contains(document.activeElement)) opener = document.activeElement;
    show(node);
    panel.classList.add("open");
    panel.focus({ preventScroll: true });
  });
  show(model.nodes[0]);
  return panel;
}

function subgroupParts(model, node) {
  const { run } = model;
  const facts = [
    [model.meanName, model.mean(node.mean)],
    ["other rows", model.mean(model.rest(node))],
    ["p, corrected", pValue(node.p_value)],
    ["rows", count(node.size)],
    ["of all", percent(node.size / run.rows)],
    ["PageRank", number(node.pagerank)],
  ];
  const edges = (title, own, end) =>
    own.length > 0 && [
      el("h3", title),
      growingList(own, (edge) => removalItem(model, edge, edge[end]), EDGES_LISTED),
    ];
  const byDrivers = node.explainers.filter((edge) => edge.explainer.driver_rank);
  const byOthers = node.explainers.filter((edge) => !edge.explainer.driver_rank);
  const explainers = [
    edges("How far drivers explain it", byDrivers, "explainer"),
    edges("How far others explain it", byOthers, "explainer"),
  ];
  const explained = edges("What it explains", tellingFirst(model, node), "explained");
  const hasEdges = node.explainers.length + node.explains.length > 0;
  return [
    el(
      "dl.facts",
      facts.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
    ),
    node.p_value > model.significance && el("p.aside", "It does not stand out from chance."),
    sqlBox(run.population === "TRUE" ? node.predicate : `${run.population} AND ${node.predicate}`),
    node.aliases.length > 0 && [
      el("h3", "The same rows as"),
      el(
        "ul.aliases",
        node.aliases.map((each) => el("li", each)),
      ),
    ],
    node.driver_rank ? [explained, explainers] : [explainers, explained],
    hasEdges
      ? el(
          "p.key",
          el("span", el("i.dot"), "the explained subgroup"),
          el("span", el("i.ring"), "all rows"),
          el(
            "span",
            "The gap is to the other rows, then the same with the explainer held fixed. " +
              "After is without the explainer's rows. Only the strongest edges are listed.",
          ),
        )
      : el("p.aside", "It has no edge to another subgroup."),
  ];
}

/** That a subgroup explains its own parts is no news, so those come last. */
function tellingFirst(model, node) {
  const named = model.drivers.find(({ id }) => id === node.id)?.look_alikes.map(({ id }) => id);
  const interest = (edge) =>
    (edge.explained_away ?? 0) +
    (named?.includes(edge.explained_id) ? 2 : 0) -
    (edge.mean_after == null ? 1 : 0);
  return node.explains
    .filter((edge) => edge.explained_away >= LEAST_LISTED)
    .sort((a, b) => interest(b) - interest(a));
}

function removalItem(model, edge, other) {
  const stages = [
    ["before", edge.explained.mean, model.run.mean],
    ["after", edge.mean_after, model.rest(edge.explainer)],
  ];
  const place = axisOver(stages.flatMap((stage) => stage.slice(1)));
  const stageRow = ([name, mean, baseline]) => [
    el("span.muted", name),
    mean == null
      ? el("span.wide", "no row is left")
      : [
          el("span", el("b", model.mean(mean)), ` against ${model.mean(baseline)}`),
          dumbbell(place, mean, baseline),
        ],
  ];
  const gaps = [edge.explained.mean - model.rest(edge.explained), edge.gap_after].map(model.gap);
  const verdict =
    edge.explained_away == null
      ? "There is no deviation to explain."
      : [
          el("b", `${Math.round(100 * edge.explained_away)}% explained away`),
          `: gap ${gaps[0].replace(" points", "")} → ${gaps[1]}`,
        ];
  return el(
    "li.removal",
    subgroupLink(model, other),
    el("p", verdict),
    el(".stages", stages.map(stageRow)),
  );
}

function sqlBox(sql) {
  const code = el("code", sql);
  const copy = button(
    "",
    () => {
      getSelection().selectAllChildren(code);
      // Unlike navigator.clipboard, this also works over plain HTTP and in a notebook's frame.
      fill(copy, document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
    },
    "Copy SQL",
  );
  copy.setAttribute("aria-live", "polite");
  return el(".sql", code, copy);
}
