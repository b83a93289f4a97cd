// The payload's columns as linked objects, and the subgroup that is selected.
import { number, percent } from "./format.js";

function records(columns = {}) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, index) => {
    const record = {};
    for (const name of names) record[name] = columns[name][index];
    return record;
  });
}

export function readModel(data) {
  const { run } = data;
  const nodes = records(data.subgroups);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  for (const node of nodes) Object.assign(node, { explainers: [], explains: [], aliases: [] });
  for (const alias of records(data.aliases)) byId.get(alias.id).aliases.push(alias.description);
  for (const edge of records(data.edges)) {
    edge.explained = byId.get(edge.explained_id);
    edge.explainer = byId.get(edge.explainer_id);
    if (!edge.explainer) continue;
    edge.explained.explainers.push(edge);
    edge.explainer.explains.push(edge);
  }
  const listeners = [];
  const model = {
    ...data,
    nodes,
    byId,
    selected: null,
    mean: (value) => (run.is_boolean ? percent(value) : number(value, data.resolution)),
    /** A difference of means. That of two rates is in points. */
    gap(value) {
      const text = run.is_boolean ? `${number(100 * value, 0.1)} points` : model.mean(value);
      return value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
    },
    meanName: run.is_boolean ? "rate" : "mean",
    /** The mean of all rows but the subgroup's. */
    rest: ({ size, mean }) =>
      size < run.rows ? (run.rows * run.mean - size * mean) / (run.rows - size) : null,
    onSelect: (listener) => listeners.push(listener),
    select(node) {
      model.selected = node;
      for (const listener of listeners) listener(node);
    },
  };
  return model;
}
