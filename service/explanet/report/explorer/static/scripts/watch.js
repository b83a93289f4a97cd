// Keeps part of the page in step with the service.
import { el, fill } from "./dom.js";

const BUSY_MILLISECONDS = 400;
const IDLE_MILLISECONDS = 10_000;

/**
 * Call `look` for as long as `element` is on the page: often while it returns true, else seldom.
 * Its errors show at the element's top. Returns a function that has it look at once.
 */
export function watch(element, look) {
  const problem = el("p.failure", { role: "alert" });
  element.prepend(problem);
  let timer;
  let turns = Promise.resolve();
  async function once() {
    if (!element.isConnected) return;
    let isBusy = false;
    try {
      isBusy = await look();
      fill(problem);
    } catch (error) {
      fill(problem, error.message);
    }
    clearTimeout(timer);
    timer = setTimeout(soon, isBusy ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }
  // One look at a time, or an older answer could overwrite a newer one.
  function soon() {
    turns = turns.then(once);
  }
  soon();
  return soon;
}
