// The network: a cloud per driver. The browser lays out the labels, and the graph follows them.
import { crossEdges, drawnMembers, gather, sunflower } from "./clusters.js";
import { chooser, el, fill, growingList, section } from "./dom.js";
import { count, counted } from "./format.js";
import { graphIn } from "./graph.js";
import { subgroupLink } from "./marks.js";
import { pointAt } from "./pointing.js";
import { legendItems, networkScales } from "./scales.js";

const PER_CLOUD = [25, 60, 150];
const SEED_LABELS = 3;
const HUB_RADIUS = 34;
const CLOUD_RADIUS = 92;

export function networkView(model) {
  const clusters = gather(model.nodes);
  const scales = networkScales(model);
  const clouds = clusters.map(() => el(".cloud"));
  const cells = clusters.map((each, index) =>
    el(".cluster", clusterLabels(model, each), clouds[index]),
  );
  const canvas = el(".canvas", {
    role: "img",
    "aria-label": "The network. The table below lists the same subgroups.",
  });
  const stage = el(".stage", canvas, cells);
  const legend = el("p.key");
  const tally = el("span.muted", { role: "status" });
  const placed = new Map();
  let most = PER_CLOUD[0];
  let graph;

  function update() {
    if (!stage.clientWidth) return;
    const { selected } = model;
    const wanted = new Set([
      selected,
      ...(selected?.explainers ?? []).map((edge) => edge.explainer),
    ]);
    const zoom = Math.sqrt(PER_CLOUD[0] / most);
    const origin = stage.getBoundingClientRect();
    placed.clear();
    const members = clusters.flatMap((cluster, index) => {
      const drawn = drawnMembers(cluster, most, wanted);
      const box = clouds[index].getBoundingClientRect();
      const centre = { x: box.x + box.width / 2 - origin.x, y: box.y + box.height / 2 - origin.y };
      if (cluster.hub) placed.set(cluster.hub, centre);
      drawn.forEach(({ node }, turn) => {
        const { x, y } = sunflower(
          turn,
          Math.min(most, drawn.length),
          cluster.hub ? HUB_RADIUS : 0,
          Math.min(box.width, box.height) / 2 - 12,
        );
        placed.set(node, { x: centre.x + x, y: centre.y + y });
      });
      return drawn;
    });
    const hubs = new Set(clusters.map(({ hub }) => hub).filter(Boolean));
    const edges = new Map([
      ...[...crossEdges(hubs, members), ...(selected?.explainers ?? [])].map((edge) => [
        edge,
        false,
      ]),
      ...members.filter(({ edge }) => edge).map(({ edge }) => [edge, true]),
    ]);
    graph ??= graphIn(canvas, model, scales);
    graph.draw(placed, edges, zoom);
    fill(legend, legendItems(model, scales, zoom));
    fill(
      tally,
      `${count(placed.size)} of ${counted(model.subgroup_count, "subgroup")} drawn, by PageRank`,
    );
  }

  function resize(choice) {
    most = choice;
    clusters.forEach(({ members }, index) => {
      const fullness = Math.sqrt(Math.min(1, members.length / most));
      const radius = members.length
        ? HUB_RADIUS + 8 + (CLOUD_RADIUS - HUB_RADIUS - 8) * fullness
        : 16;
      clouds[index].style.height = `${2 * (radius + 12)}px`;
    });
    update();
  }

  resize(most);
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.addEventListener("change", update);
  new ResizeObserver(() => {
    if (stage.isConnected) return update();
    // The service's page outlives many results.
    scheme.removeEventListener("change", update);
    graph?.destroy();
  }).observe(stage);
  model.onSelect(update);
  pointAt(stage, placed, model);
  const isCrowded = clusters.some(({ members }) => members.length > most);
  const choices = PER_CLOUD.map((each) => [each, String(each)]);
  return section(
    "network",
    "Network",
    `Each subgroup lies by the ${model.drivers.length ? "driver" : "seed"} that explains most of its deviation away: the closer, the more. ` +
      "Seeds are the subgroups that between them explain the most others.",
    el(
      ".card",
      el(".toolbar", tally, isCrowded && chooser("Per group", choices, resize)),
      legend,
      stage,
    ),
  );
}

function clusterLabels(model, { hub, members }) {
  const seeds = members.map(({ node }) => node).filter((node) => node.seed_rank);
  const others = counted(members.length, "subgroup");
  return el(
    ".labels",
    el("h3", hub ? subgroupLink(model, hub) : "No single explanation"),
    el(
      "p.muted",
      [hub && `${model.meanName} ${model.mean(hub.mean)}`, members.length && others]
        .filter(Boolean)
        .join(" · "),
    ),
    growingList(seeds, (seed) => el("li", subgroupLink(model, seed)), SEED_LABELS),
  );
}
