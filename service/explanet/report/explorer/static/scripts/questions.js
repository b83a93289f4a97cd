// The answers about single rows: each set of columns, and the row's place in it.
import { button, el, fill, section } from "./dom.js";
import { count, counted, exact } from "./format.js";
import { axisOver } from "./marks.js";
import { pointPlots } from "./plots.js";

export function questionsView({ questions, question_count }) {
  const body = el("div", questionView(questions[0]));
  const isCut = questions.length < question_count;
  return section(
    "questions",
    "Rows",
    isCut &&
      `This page holds ${count(questions.length)} of ${counted(question_count, "row")}. The result's tables have them all.`,
    el(
      ".card",
      questions.length > 1 && rowList(questions, (each) => fill(body, questionView(each))),
      body,
    ),
  );
}

/** Each row with its best answer. */
function rowList(questions, show) {
  const choose = (chosen) => {
    rows.forEach((row, index) => {
      row.ariaCurrent = index === chosen ? "true" : null;
    });
    show(questions[chosen]);
  };
  const rows = questions.map(({ name, answers: [best] }, index) =>
    el(
      "tr",
      { "aria-current": index === 0 && "true" },
      el(
        "td",
        button(".link", () => choose(index), name),
      ),
      el("td", best.description),
      el("td", figuresText(best)),
    ),
  );
  const headers = ["Row", "Best answer", "Score"].map((each) => el("th", { scope: "col" }, each));
  return el(".scroller.row-list", el("table", el("thead", el("tr", headers)), el("tbody", rows)));
}

function figuresText({ figures }) {
  return Object.entries(figures)
    .map((pair) => pair.join(" "))
    .join(", ");
}

export function questionView(question) {
  const { answers } = question;
  const figure = el(".answer", { "aria-live": "polite" });
  const choose = (chosen) => {
    tabs.forEach((tab, index) => {
      tab.ariaPressed = String(index === chosen);
    });
    fill(figure, answerParts(question, answers[chosen]));
  };
  const tabs = answers.map((answer, index) =>
    button(
      ".tab",
      () => choose(index),
      el("b", answer.columns.join(", ")),
      el("small", figuresText(answer)),
    ),
  );
  choose(0);
  const help = question.classes
    ? "A higher log contrast is a sharper difference. It is a score, not log-odds."
    : "A lower z is more unusual. Rank 1 is the row in the sparsest place.";
  return el(
    ".question",
    el("header", el("h3", question.title), el("p.muted", help)),
    answers.length > 1 &&
      el(
        "ol.plain.tabs",
        tabs.map((tab) => el("li", tab)),
      ),
    figure,
  );
}

function answerParts({ name, classes }, answer) {
  const groups = classes ?? ["other rows"];
  const groupKey = (group, side) => {
    const { rows, values } = answer.points[side];
    const drawn = values.length < rows ? `${count(values.length)} of ${count(rows)}` : count(rows);
    return el(
      "span",
      el(`i.group${side}${answer.columns.length === 1 ? ".bars" : ""}`),
      `${group} (${drawn})`,
    );
  };
  return [
    el("p", answer.description),
    answer.points && [
      el(".charts", pointPlots(answer)),
      el("p.key", el("span", el("i.star"), name), groups.map(groupKey)),
    ],
    el(".scroller", classes ? classTable(answer, classes) : typicalTable(answer)),
  ];
}

function valuesTable(headers, rows) {
  const row = ([name, ...cells]) =>
    el(
      "tr",
      el("th", { scope: "row" }, name),
      cells.map((each) => el("td", each)),
    );
  return el(
    "table.values",
    el(
      "thead",
      el(
        "tr",
        headers.map((each) => el("th", { scope: "col" }, each)),
      ),
    ),
    el("tbody", rows.map(row)),
  );
}

function track(marks) {
  const mark = ([name, left]) => el(`i.${name}`, { style: { left: `${left}%` } });
  return el("span.dumbbell", { "aria-hidden": "true" }, Object.entries(marks).map(mark));
}

function typicalTable({ columns, values, typical, quantiles }) {
  const rows = columns.map((column, at) => [
    column,
    el("b", exact(values[at])),
    exact(typical[at]),
    (100 * quantiles[at]).toFixed(1),
    track({ tick: 50, star: 100 * quantiles[at] }),
  ]);
  return valuesTable(
    [
      "Column",
      "This row",
      "Median",
      "Percentile",
      el("span.ends", el("span", "lowest"), el("span", "highest")),
    ],
    rows,
  );
}

function classTable({ columns, values, typical_like, typical_unlike }, classes) {
  const rows = columns.map((column, at) => {
    const own = [values[at], typical_like[at], typical_unlike[at]];
    const [star, group0, group1] = own.map(axisOver(own));
    return [
      column,
      el("b", exact(own[0])),
      exact(own[1]),
      exact(own[2]),
      track({ group0, group1, star }),
    ];
  });
  const medians = classes.map((name, side) => [el(`i.group${side}`), ` Median, ${name}`]);
  return valuesTable(
    ["Column", [el("i.star"), " This row"], ...medians, el("span.hidden", "Compared")],
    rows,
  );
}
