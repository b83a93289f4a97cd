// Pointing at the network. Cytoscape's own handlers would keep a finger from scrolling the page.
import { el, fill } from "./dom.js";
import { counted } from "./format.js";

const REACH_PIXELS = 18;

/** Hovering over `stage` names the nearest subgroup of the map `placed`, and a click selects it. */
export function pointAt(stage, placed, model) {
  const tip = el(".tip", { hidden: true });
  stage.append(tip);

  function nearest({ target, clientX, clientY }) {
    if (target.closest(".labels, button")) return null;
    const origin = stage.getBoundingClientRect();
    let [best, least] = [null, REACH_PIXELS];
    for (const [node, { x, y }] of placed) {
      const distance = Math.hypot(origin.x + x - clientX, origin.y + y - clientY);
      if (distance < least) [best, least] = [node, distance];
    }
    return best;
  }

  function name(node) {
    tip.hidden = !node;
    stage.style.cursor = node ? "pointer" : "";
    if (!node) return;
    const { x, y } = placed.get(node);
    fill(tip, el("b", node.description), `${counted(node.size, "row")}, ${model.mean(node.mean)}`);
    const left = Math.min(x - tip.offsetWidth / 2, stage.clientWidth - tip.offsetWidth);
    Object.assign(tip.style, { left: `${Math.max(0, left)}px`, top: `${y + 22}px` });
  }

  stage.addEventListener("pointermove", (event) =>
    name(event.pointerType !== "touch" && nearest(event)),
  );
  stage.addEventListener("pointerleave", () => name(null));
  stage.addEventListener("click", (event) => {
    const node = nearest(event);
    name(null);
    if (node) model.select(node);
  });
}
