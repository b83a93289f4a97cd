// One result's page, put together from its parts.
import { detailView } from "./detail.js";
import { button, el } from "./dom.js";
import { historyView } from "./history.js";
import { readModel } from "./model.js";
import { networkView } from "./network.js";
import { questionsView } from "./questions.js";
import { driversView, headlineView, notesView } from "./summary.js";
import { tableView } from "./table.js";

/** `extras` are further sections, which go last. */
export function explorerView(data, ...extras) {
  const model = readModel(data);
  const hasNetwork = model.nodes.length > 0;
  const isUnanswered = !data.drivers && !data.questions.length;
  const parts = [
    data.drivers && driversView(model),
    data.questions.length > 0 && questionsView(data),
    isUnanswered && el("section.card.nothing", el("h2", "No set of columns qualifies")),
    historyView(model),
    hasNetwork && networkView(model),
    hasNetwork && tableView(model),
    ...extras,
  ].filter(Boolean);
  const titled = parts.filter((part) => part.ariaLabel);
  parts.splice(1, 0, notesView(data));
  return el(
    hasNetwork ? ".explorer.split" : ".explorer",
    el(".content", headlineView(data), titled.length > 2 && contents(titled), parts),
    hasNetwork && detailView(model),
  );
}

// Buttons, since in a notebook's frame a link to an anchor would load the notebook itself.
function contents(parts) {
  const goTo = (part) => {
    part.scrollIntoView();
    part.querySelector("h2").focus({ preventScroll: true });
  };
  return el(
    "nav.contents",
    { "aria-label": "Sections" },
    parts.map((part) => button("", () => goTo(part), part.ariaLabel)),
  );
}
