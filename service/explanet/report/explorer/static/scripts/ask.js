// A form that asks the service where one row is unusual.
import { analysisPath, request } from "./api.js";
import { el, fill, section } from "./dom.js";
import { count } from "./format.js";
import { questionView } from "./questions.js";

export function askView(name) {
  const input = el("input", { required: true, placeholder: "17, or id=A-1042" });
  const result = el("div", { "aria-live": "polite" });
  const submit = el("button.primary", "Explain");
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaDisabled === "true") return;
    submit.ariaDisabled = "true";
    fill(result, el("p.muted", "Searching…"));
    try {
      fill(
        result,
        askedView(await request(analysisPath(name, "aspects"), "POST", rowOptions(input.value))),
      );
    } catch (error) {
      fill(result, el("p.failure", error.message));
    }
    submit.ariaDisabled = "false";
  }
  const form = el(
    "form.toolbar",
    { onsubmit },
    el("label.field", el("span", "Row"), input),
    submit,
  );
  const lead =
    "In which columns is it most unusual? Give its position from 0, or a column and its value.";
  return section("ask", "Ask about a row", lead, el(".card", form, result));
}

function rowOptions(text) {
  const [column, value] = text.split(/=(.*)/).map((each) => each.trim());
  return value === undefined ? { row: [column] } : { key: { [column]: value } };
}

function askedView({ columns, rows, notes }) {
  const answers = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  for (const each of answers) each.figures = { z: each.z.toFixed(2), rank: count(each.rank) };
  const [best] = answers;
  const title = best && `Where row ${best.row} is most unusual among ${count(best.compared)} rows`;
  return [
    best ? questionView({ title, answers }) : el("p", "No set of columns qualifies."),
    notes.map((note) => el("p.muted", note)),
  ];
}
