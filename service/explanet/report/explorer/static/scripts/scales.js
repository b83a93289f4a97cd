// The network's colours and sizes, and the legend that explains them.
import { el } from "./dom.js";
import { count } from "./format.js";

const NEUTRAL = [226, 222, 214];
const SOUGHT = [NEUTRAL, [250, 178, 96], [221, 90, 24], [124, 29, 14]];
const OPPOSITE = [NEUTRAL, [140, 184, 222], [49, 116, 182], [18, 58, 110]];

function blend(stops, share) {
  const at = Math.min(1, share) * (stops.length - 1);
  const from = Math.min(Math.floor(at), stops.length - 2);
  const mix = (low, channel) => Math.round(low + (at - from) * (stops[from + 1][channel] - low));
  return `rgb(${stops[from].map(mix)})`;
}

export function networkScales({ nodes, run }) {
  const means = nodes
    .map((node) => node.mean ?? run.mean)
    .concat(run.mean)
    .sort((a, b) => a - b);
  // One extreme subgroup should not turn all the others pale.
  const tail = Math.floor(means.length / 200);
  const named = nodes.filter((node) => node.driver_rank).map((node) => node.mean);
  const low = Math.min(means[tail], run.mean, ...named);
  const high = Math.max(means.at(-1 - tail), run.mean, ...named);
  const reach = Math.max(run.mean - low, high - run.mean) || 1;
  const largest = nodes.reduce((most, node) => Math.max(most, node.size), 1);
  const gap = (mean) =>
    (((mean ?? run.mean) - run.mean) / reach) * (run.direction === "high" ? 1 : -1);
  return {
    low,
    high,
    largest,
    colour: (mean) => blend(gap(mean) < 0 ? OPPOSITE : SOUGHT, Math.abs(gap(mean))),
    isDark: (mean) => Math.abs(gap(mean)) > 0.6,
    diameter: (size, zoom) => Math.max(5, 24 * zoom * Math.sqrt(size / largest)),
  };
}

export function legendItems(model, scales, zoom) {
  const { low, high, largest } = scales;
  const stops = Array.from({ length: 13 }, (_, step) =>
    scales.colour(low + ((high - low) * step) / 12),
  );
  const ramp = el("i.ramp", { style: { background: `linear-gradient(90deg, ${stops})` } });
  const sizes = new Set([largest / 8, largest].map((size) => Math.ceil(size.toPrecision(1))));
  const disc = (size) => {
    const width = `${scales.diameter(size, zoom)}px`;
    return [el("i.disc", { style: { width, height: width } }), count(size)];
  };
  return [
    el("span", el("i.badge.driver"), "driver"),
    el("span", el("i.badge.seed"), "seed"),
    el("span", [...sizes].map(disc), " rows"),
    el("span", `${model.meanName} ${model.mean(low)}`, ramp, model.mean(high)),
    el("span", el("i.arrow"), "is explained by; thicker is more"),
  ];
}
