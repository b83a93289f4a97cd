// Draws placed nodes and their edges with Cytoscape.
import { themeColour } from "./dom.js";

function graphStyle() {
  const [ink, paper, line] = ["ink", "card", "edge"].map(themeColour);
  const coloured = (colour) => ({ "line-color": colour, "target-arrow-color": colour });
  const rules = {
    node: {
      width: "data(diameter)",
      height: "data(diameter)",
      label: "data(label)",
      color: "data(text)",
      "background-color": "data(colour)",
      "border-width": 0.75,
      "border-color": line,
      "font-family": "system-ui, sans-serif",
      "font-size": 10,
      "font-weight": "bold",
      "text-valign": "center",
    },
    "node.seed": { shape: "diamond", "border-width": 1, "border-color": ink },
    "node.driver": {
      shape: "round-rectangle",
      "font-size": 15,
      "border-width": 2,
      "border-color": ink,
    },
    "node.chosen": {
      "outline-width": 3,
      "outline-offset": 3,
      "outline-color": themeColour("focus"),
      "border-color": paper,
    },
    edge: {
      width: "mapData(share, 0, 1, 0.3, 1.8)",
      opacity: 0.55,

      ...coloured(line),
    },
    "edge.cross": {
      "curve-style": "unbundled-bezier",
      "control-point-distances": "data(bend)",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
    },
    "edge.chosen": { opacity: 0.9, "z-index": 1, ...coloured(themeColour("focus")) },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

/** Its `draw` takes a map from subgroup to position, and one from edge to whether it is a spoke. */
export function graphIn(container, model, scales) {
  const graph = cytoscape({ container });

  const draw = (placed, edges, zoom) => {
    const nodeElement = ([node, position]) => {
      const role = node.driver_rank ? "driver" : node.seed_rank ? "seed" : "";
      const diameter = scales.diameter(node.size, zoom);
      const data = {
        id: String(node.id),
        label: String(node.driver_rank ?? node.seed_rank ?? ""),
        diameter: { driver: 30, seed: 25 }[role] ?? diameter,
        colour: scales.colour(node.mean),
        text: scales.isDark(node.mean) ? "#fff" : "#000",
      };
      return { data, position, classes: [role, node === model.selected ? "chosen" : ""] };
    };
    const edgeElement = ([edge, isSpoke]) => {
      const [from, to] = [edge.explained, edge.explainer].map((node) => placed.get(node));
      const data = {
        source: String(edge.explained_id),
        target: String(edge.explainer_id),
        share: edge.explained_away ?? 0,
        bend: Math.min(110, Math.hypot(from.x - to.x, from.y - to.y) / 5),
      };
      const isChosen =
        edge.explained === model.selected || (!isSpoke && edge.explainer === model.selected);
      return { data, classes: [isSpoke ? "" : "cross", isChosen ? "chosen" : ""] };
    };

    graph.resize();
    graph.batch(() => {
      graph.elements().remove();
      graph.style(graphStyle());
      graph.add([...[...placed].map(nodeElement), ...[...edges].map(edgeElement)]);
    });
  };
  return { draw, destroy: () => graph.destroy() };
}
