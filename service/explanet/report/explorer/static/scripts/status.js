// An analysis's freshness and failures, and the button that refreshes it.
import { analysisPath, request } from "./api.js";
import { button, el, fill } from "./dom.js";
import { moment, relative } from "./format.js";

const STATUS_WORDS = {
  new: "○ No result yet",
  queued: "◔ Queued",
  running: "◔ Running",
  ok: "✓ Up to date",
  refreshed: "✓ Refreshed",
  unchanged: "= Unchanged",
  failed: "✕ Failed",
};

export function statusPill(status) {
  return el(`span.pill.is-${status}`, STATUS_WORDS[status] ?? status);
}

export function isUnderWay({ status }) {
  return status === "running" || status === "queued";
}

function freshness(analysis) {
  const times = {
    Computed: analysis.refreshed_at,
    Checked: analysis.checked_at,
    "Next check": analysis.next_check_at,
  };
  return [
    Object.entries(times).map(
      ([name, iso]) =>
        iso && el("time", { datetime: iso, title: moment(iso) }, `${name} ${relative(iso)}`),
    ),
    el("span", analysis.schedule ? `Schedule: ${analysis.schedule}` : "Not scheduled"),
  ];
}

/** An element, and a function that brings it up to date with an analysis and its running job. */
export function statusCard(name, title, onStarted) {
  const [pill, facts, progress] = [el("span"), el("p.key"), el(".progress")];
  const failure = el("p.failure", { role: "alert" });
  const outcome = el("p.muted", { role: "status" });
  let started = null;
  const refresh = button(
    ".primary",
    async () => {
      if (refresh.ariaDisabled === "true") return;
      try {
        started = await request(analysisPath(name, "refresh"), "POST");
        fill(outcome);
        onStarted();
      } catch (error) {
        fill(outcome, error.message);
      }
    },
    "Refresh",
  );

  async function update(analysis) {
    const id = started?.job_id ?? (analysis.status === "running" ? analysis.job_id : null);
    const job = id != null && (await request(`jobs/${id}`));
    const isBusy = Boolean(job) && isUnderWay(job);
    if (started && !isBusy) {
      fill(
        outcome,
        job.status === "unchanged" && "The source has not changed, so the result stands.",
      );
      started = null;
    }
    const kept = analysis.run_id == null ? "" : " The last good result is kept.";
    const error = analysis.status === "failed" && !isBusy ? `${analysis.error}${kept}` : "";
    // Setting the same text again would have a screen reader repeat it.
    if (failure.textContent !== error) fill(failure, error);
    fill(pill, statusPill(isBusy ? job.status : analysis.status));
    fill(
      facts,
      el("span", analysis.source),
      analysis.target && el("span", `Target: ${analysis.target}`),
      freshness(analysis),
    );
    fill(
      progress,
      isBusy && [
        el("progress", { value: job.done, "aria-label": "Refresh" }),
        job.step ?? "Waiting to start",
      ],
    );
    refresh.ariaDisabled = String(isBusy);
    // A job that has only just ended is not yet in `analysis`, so one more look is due.
    return Boolean(job);
  }

  return {
    element: el(
      ".card.status",
      el(".toolbar", title, pill, refresh),
      facts,
      progress,
      failure,
      outcome,
    ),
    update,
  };
}
