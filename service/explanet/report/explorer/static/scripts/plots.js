// A row among other rows, drawn with Observable Plot.
import { el, fill, onWidth } from "./dom.js";
import { exact } from "./format.js";

const PAIRED_COLUMNS = 4;
const GROUP_MARKS = [
  { symbol: "circle", fill: "var(--like)", fillOpacity: 0.45, r: 2.6 },
  { symbol: "times", stroke: "var(--unlike)", strokeOpacity: 0.7, strokeWidth: 1.1, r: 2.8 },
];
const ROW_MARK = {
  symbol: "star",
  r: 7,
  fill: "var(--accent)",
  stroke: "var(--card)",
  strokeWidth: 1.2,
};

/** A chart that is drawn anew to fit its place. */
export function chart(label, options) {
  const box = el(".chart");
  const style = { fontFamily: "inherit", fontSize: "11px", overflow: "visible" };
  return onWidth(box, (width) =>
    fill(box, Plot.plot({ width, style, ariaLabel: label, ...options(width) })),
  );
}

function valueAxis(label, ticks) {
  const tickFormat = (value) => (Math.abs(value) >= 1e5 ? d3.format("~s")(value) : exact(value));
  return {
    label,
    ticks,
    tickFormat,
    inset: 10,
    grid: true,
    labelAnchor: "center",
    labelArrow: "none",
  };
}

/** One histogram for one column, or else a scatter plot for each pair. */
export function pointPlots(answer) {
  const indexes = answer.columns.map((_, index) => index).slice(0, PAIRED_COLUMNS);
  if (indexes.length === 1) return [histogram(answer)];
  return indexes.flatMap((x) => indexes.slice(x + 1).map((y) => scatter(answer, x, y)));
}

function scatter({ columns, values, points }, across, up) {
  const at = { x: (point) => point[across], y: (point) => point[up] };
  return chart(`${columns[up]} against ${columns[across]}`, (width) => ({
    height: Math.min(340, Math.max(240, width * 0.85)),
    marginLeft: 58,
    marginBottom: 38,
    marginTop: 8,
    marginRight: 8,
    x: valueAxis(columns[across], width / 80),
    y: valueAxis(columns[up], 5),
    marks: [
      points.map((group, side) => Plot.dot(group.values, { ...at, ...GROUP_MARKS[side] })),
      Plot.ruleX([values[across]], { stroke: "var(--accent)", strokeDasharray: "2 3" }),
      Plot.ruleY([values[up]], { stroke: "var(--accent)", strokeDasharray: "2 3" }),
      Plot.dot([values], { ...at, ...ROW_MARK }),
    ],
  }));
}

function histogram({ columns, values, points }) {
  const samples = points.map((group) => group.values.flat());
  const [low, high] = d3.nice(...d3.extent([...samples.flat(), ...values]), 30);
  const step = d3.tickStep(low, high, 30) || 1;
  const bins = d3
    .bin()
    .domain([low, high + step])
    .thresholds(d3.range(low + step, high + step / 2, step));
  const looks = [
    { fill: "var(--like)", fillOpacity: 0.5 },
    { fill: "none", stroke: "var(--unlike)", strokeWidth: 1.5 },
  ];
  const bars = (sample, side) =>
    Plot.rectY(bins(sample), {
      x1: "x0",
      x2: "x1",
      y: (bin) => bin.length / sample.length,
      inset: 0.5,
      insetTop: 0,
      insetBottom: 0,
      ...looks[side],
    });
  return chart(`The distribution of ${columns[0]}`, (width) => ({
    height: 240,
    marginLeft: 58,
    marginBottom: 38,
    x: { ...valueAxis(columns[0], width / 80), grid: false },
    y: { ...valueAxis("share of rows", 4), inset: 0, tickFormat: "%" },
    marks: [
      samples.map(bars),
      Plot.ruleX(values, { stroke: "var(--accent)", strokeWidth: 1.5 }),
      Plot.dotX(values, { frameAnchor: "top", ...ROW_MARK }),
    ],
  }));
}
