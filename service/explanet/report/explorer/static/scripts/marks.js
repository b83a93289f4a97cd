// The small marks that every part of the page shares.
import { button, el } from "./dom.js";

export function driverBadge(rank) {
  return el("span.badge.driver", { role: "img", "aria-label": `Driver ${rank}` }, String(rank));
}

export function seedBadge(rank) {
  return el("span.badge.seed", { role: "img", "aria-label": `Seed ${rank}` }, String(rank));
}

/** A subgroup's name, which selects it. */
export function subgroupLink(model, node) {
  const badge = node.driver_rank
    ? driverBadge(node.driver_rank)
    : node.seed_rank && seedBadge(node.seed_rank);
  return button(".subgroup", () => model.select(node), badge, el("span", node.description));
}

/** From a value to its place, in percent, on an axis that spans `values`. */
export function axisOver(values) {
  const known = values.filter((value) => value != null);
  const low = Math.min(...known);
  const span = Math.max(...known) - low;
  return (value) => (span ? (100 * (value - low)) / span : 50);
}

/** A dot for a mean, joined to a ring for what it is held against. Text beside it gives both. */
export function dumbbell(place, mean, other, interval) {
  const at = (name, value) =>
    value != null && el(`i.${name}`, { style: { left: `${place(value)}%` } });
  const between = (name, ends) => {
    const [from, to] = ends.map(place).sort((a, b) => a - b);
    return el(`i.${name}`, { style: { left: `${from}%`, width: `${to - from}%` } });
  };
  return el(
    "span.dumbbell",
    { "aria-hidden": "true" },
    mean != null && other != null && between("gap", [mean, other]),
    interval && between("interval", interval),
    at("ring", other),
    at("dot", mean),
  );
}

export function shareBar(share) {
  const width = `${100 * Math.min(1, Math.max(0, share ?? 0))}%`;
  return el("span.bar", { "aria-hidden": "true" }, el("i", { style: { width } }));
}
