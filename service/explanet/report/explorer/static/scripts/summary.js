// The answer: the overall metric, the drivers, and the notes.
import { button, el, section } from "./dom.js";
import { capitalised, count, counted, moment, percent } from "./format.js";
import { axisOver, dumbbell, shareBar, subgroupLink } from "./marks.js";

const QUESTION_HEADLINES = {
  outlying_aspects: "What makes a row unusual",
  contrast_subspaces: "What makes a row like its class",
};

export function headlineView({ run, headline }) {
  const facts = [
    run.source,
    !headline && counted(run.rows, "row"),
    run.population !== "TRUE" && `where ${run.population}`,
    moment(run.finished_at),
  ];
  return el(
    "header.headline",
    el("h1", headline ?? QUESTION_HEADLINES[run.kind]),
    el("p.muted", facts.filter(Boolean).join(" · ")),
  );
}

export function notesView({ notes }) {
  const items = notes.map((note) => el("li", note));
  return (
    notes.length > 0 &&
    el("section.notes", { "aria-label": "Notes" }, el("h3", "Notes"), el("ul", items))
  );
}

export function driversView(model) {
  const { drivers, run } = model;
  if (!drivers.length) return nothingView(model);
  const place = axisOver(drivers.flatMap((each) => [...each.interval, model.rest(each)]));
  const variance = drivers.reduce((sum, each) => sum + each.variance_share, 0);
  const lead =
    `${counted(drivers.length, "segment")} ${drivers.length > 1 ? "push" : "pushes"} the ` +
    `${model.meanName} ${run.direction === "high" ? "up" : "down"}, accounting for ` +
    `${percent(variance)} of the variance. Effects are associations, not causes.`;
  const rows = drivers.map((driver) => driverRow(model, driver, place));
  const key = el(
    "p.key",
    el("span", el("i.dot"), `the segment's ${model.meanName}`),
    el("span", el("i.interval"), "its 95% interval"),
    el("span", el("i.ring"), "all other rows"),
    el("span", "An effect holds the other drivers fixed. No interval allows for the search."),
  );
  return section("drivers", "Drivers", lead, el("ol.card.plain", rows), key);
}

function driverRow(model, driver, place) {
  const rest = model.rest(driver);
  const [low, high] = driver.interval.map(model.mean);
  const [effect, interval] = driver.effect_words.split(/ (?=\()/);

  const lookAlikes = driver.look_alikes.map(({ id, words }) => {
    const node = model.byId.get(id);
    const text = capitalised(words);
    return el("p.aside", node ? button(".quiet", () => model.select(node), text) : text);
  });
  return el(
    "li",
    el("h3", subgroupLink(model, model.byId.get(driver.id))),
    el(
      ".figures",
      el(
        "div",
        el("b", count(driver.size)),
        " rows",
        el("small", `${percent(driver.share)} of all`),
      ),
      el(
        ".means",
        el("b", { title: `95% interval: ${low} to ${high}` }, model.mean(driver.mean)),
        el("span.muted", ` (${low} to ${high})`),
        ` against ${model.mean(rest)}`,
        dumbbell(place, driver.mean, rest, driver.interval),
      ),
      el("div", "effect ", el("b", effect), el("small", interval)),
      el(
        "div",
        el("b", percent(driver.explained_share)),
        " of the deviation",
        shareBar(driver.explained_share),
      ),
    ),
    driver.caveat && el("p.aside", capitalised(driver.caveat)),
    lookAlikes,
  );
}

function nothingView({ nothing, run, significance }) {
  const [verdict, reason] = nothing.split(/: (.*)/);
  const opposite = run.direction === "high" ? "low" : "high";
  return el(
    "section.card.nothing",
    el("span.level", { "aria-hidden": "true" }),
    el("h2", verdict),
    reason && el("p", capitalised(reason)),
    el(
      "p.muted",
      `The test is at the ${significance} level and allows for every segment tried. `,
      "A real difference may lie in columns that the table lacks, or need more rows to show. ",
      "To look the other way, use ",
      el("code", `--direction ${opposite}`),
      ".",
    ),
  );
}
