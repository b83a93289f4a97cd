// The service's two pages: the list of analyses, and one of them.
import { analysisPath, request } from "./api.js";
import { askView } from "./ask.js";
import { el, fill, growingList, section } from "./dom.js";
import { explorerView } from "./explorer.js";
import { moment, number } from "./format.js";
import { statusCard, statusPill } from "./status.js";
import { watch } from "./watch.js";

const RUNS_LISTED = 5;

export function listPage() {
  const list = el(".analyses");
  const page = el(".narrow", el("h1", "Analyses"), list);
  const cards = new Map();
  let names;
  const lookNow = watch(page, async () => {
    const analyses = await request("analyses");
    for (const { name } of analyses.filter((each) => !cards.has(each.name))) {
      const title = el("h2", el("a", { href: `#/${encodeURIComponent(name)}` }, name));
      cards.set(name, statusCard(name, title, lookNow));
    }
    const busy = await Promise.all(analyses.map((each) => cards.get(each.name).update(each)));
    const current = analyses.map(({ name }) => name).join("/");
    // Putting the same cards back would take the keyboard's focus away.
    if (current !== names)
      fill(
        list,
        analyses.length ? analyses.map(({ name }) => cards.get(name).element) : emptyList(),
      );
    names = current;
    return busy.includes(true);
  });
  return page;
}

function emptyList() {
  const command = el("code", "explanet add NAME SOURCE --target COLUMN");
  return el(
    ".card.nothing",
    el("h2", "No analyses yet"),
    el("p", "Add one on the service's host: ", command),
  );
}

export function analysisPage(name) {
  const [result, runs] = [el("div", el("p.muted", "Loading…")), el(".card")];
  const card = statusCard(name, el("h2", name), () => lookNow());
  const page = el("div", card.element, result);
  const runsSection = section("runs", "Runs", null, runs);
  const shown = {};
  const lookNow = watch(page, async () => {
    const analysis = await request(analysisPath(name));
    const isBusy = await card.update(analysis);
    if (shown.run !== analysis.run_id) {
      const data = analysis.run_id != null && (await request(analysisPath(name, "explorer")));
      const waiting = el(
        ".card.nothing",
        el("h2", "No result yet"),
        el("p", "Refresh to compute the first one."),
      );
      fill(result, data ? explorerView(data, askView(name), runsSection) : [waiting, runsSection]);
      shown.run = analysis.run_id;
    }
    const state = [analysis.job_id, analysis.status, analysis.checked_at].join();
    if (shown.state !== state) {
      const jobs = await request(analysisPath(name, "runs"));
      fill(
        runs,
        jobs.length ? growingList(jobs, jobItem, RUNS_LISTED) : el("p.muted", "None yet."),
      );
      shown.state = state;
    }
    return isBusy;
  });
  return page;
}

function jobItem(job) {
  const seconds =
    job.finished_at &&
    job.started_at &&
    (new Date(job.finished_at) - new Date(job.started_at)) / 1000;
  const facts = [
    job.started_at && moment(job.started_at),
    job.trigger,
    seconds && `${number(seconds, 0.1)} s`,
    job.run_id && `run ${job.run_id}`,
  ];
  return el(
    "li",
    statusPill(job.status),
    el("div", facts.filter(Boolean).join(" · "), job.error && el("small", job.error)),
  );
}
