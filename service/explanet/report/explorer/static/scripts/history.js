// How the drivers of a scheduled analysis have changed from run to run.
import { el, growingList, section } from "./dom.js";
import { moment, percent } from "./format.js";
import { driverBadge } from "./marks.js";
import { chart } from "./plots.js";

const CHANGE_SIGNS = { new: "+", gone: "−", stronger: "▲", weaker: "▼" };
const CHANGES_LISTED = 5;
const SERIES_DRAWN = 6;

export function historyView(model) {
  const { history = [], changes = [], run } = model;
  const runs = new Map(
    [...history, ...changes, run].map((each) => [each.run_id, new Date(each.finished_at)]),
  );
  if (runs.size < 2) return null;
  const latestFirst = [...changes].sort((a, b) => b.run_id - a.run_id);
  const isSteady = latestFirst[0]?.run_id !== run.run_id;
  const series = [...d3.group(history, (each) => each.series_id).values()];
  series.sort((a, b) => b.at(-1).run_id - a.at(-1).run_id || a.at(-1).rank - b.at(-1).rank);
  return section(
    "history",
    "History",
    `Each driver's effect${run.is_boolean ? " in points" : ""}, with its 95% interval, in each run that found it.`,
    el(
      ".card",
      el(
        ".changes",
        el("h3", "What changed"),
        isSteady && el("p.muted", "In the latest run, no driver is new, gone, stronger or weaker."),
        growingList(latestFirst, (change) => changeItem(model, change), CHANGES_LISTED),
      ),
      el(".series", growingList(series, seriesItem(model, runs), SERIES_DRAWN)),
    ),
  );
}

function changeItem(model, change) {
  const course = (text, ...values) =>
    values
      .filter((each) => each != null)
      .map(text)
      .join(" → ");
  const effects = course(model.gap, change.previous_effect, change.effect);
  const shares = course(percent, change.previous_share, change.share);
  const isRenamed =
    change.previous_description && change.previous_description !== change.description;
  return el(
    "li",
    el(
      `span.pill.${change.change in CHANGE_SIGNS ? change.change : "other"}`,
      `${CHANGE_SIGNS[change.change] ?? ""} ${change.change}`,
    ),
    el(
      "div",
      el("b", change.description),
      isRenamed && ` (was ${change.previous_description})`,
      el(
        "small",
        `effect ${change.effect == null ? "was " : ""}${effects} · ${shares} of rows · run ${change.run_id}, ${moment(change.finished_at)}`,
      ),
    ),
  );
}

function seriesItem(model, runs) {
  const factor = model.run.is_boolean ? 100 : 1;
  const ids = [...runs.keys()].sort((a, b) => a - b);
  const scaled = (name) => (each) => (each[name] == null ? Number.NaN : factor * each[name]);
  const [y, y1, y2] = ["effect", "effect_low", "effect_high"].map(scaled);
  const domain = d3.extent([0, ...(model.history ?? []).flatMap((each) => [y1(each), y2(each)])]);
  const title = (each) =>
    `Run ${each.run_id}, ${moment(runs.get(each.run_id))}\n${each.description}\n${model.gap(each.effect)}`;
  const ticks = ids.filter(
    (_, index) => (ids.length - 1 - index) % Math.ceil(ids.length / 4) === 0,
  );
  return (found) => {
    const last = found.at(-1);
    const isCurrent = last.run_id === model.run.run_id;
    // A run that did not find the driver leaves a gap in its line.
    const course = ids.map((run_id) => found.find((each) => each.run_id === run_id) ?? { run_id });
    const colour = isCurrent ? "var(--accent)" : "var(--muted)";
    const x = "run_id";
    return el(
      "li",
      el(
        "h4",
        isCurrent ? driverBadge(last.rank) : el("span.pill", "gone"),
        el("span", last.description),
      ),
      chart(`The effect of ${last.description} by run, lately ${model.gap(last.effect)}`, () => ({
        height: 130,
        marginTop: 8,
        marginBottom: 24,
        x: {
          domain: d3.extent(ids),
          ticks,
          tickFormat: (id) => `run ${id}`,
          label: null,
          inset: 10,
        },
        y: {
          domain,
          ticks: 3,
          grid: true,
          nice: true,
          label: null,
          tickFormat: (each) => d3.format(Math.abs(each) >= 1e4 ? "~s" : "~g")(each),
        },
        marks: [
          Plot.ruleY([0], { strokeOpacity: 0.4 }),
          Plot.areaY(course, { x, y1, y2, fill: colour, fillOpacity: 0.12 }),
          Plot.ruleX(found, { x, y1, y2, stroke: colour, strokeOpacity: 0.4 }),
          Plot.line(course, { x, y, stroke: colour }),
          Plot.dot(found, { x, y, fill: colour, r: ids.length > 30 ? 1.5 : 3, title }),
        ],
      })),
    );
  };
}
