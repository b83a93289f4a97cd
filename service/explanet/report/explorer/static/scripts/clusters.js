// Which subgroups the network draws, round which hub, and with which edges.

const LEAST_EXPLAINED = 0.25;
const STAND_IN_HUBS = 6;
const CROSS_EDGES = 12;

/** Every subgroup goes to the driver that explains most of it away. Failing drivers, seeds serve. */
export function gather(nodes) {
  let hubs = nodes.filter((node) => node.driver_rank);
  if (!hubs.length) hubs = nodes.filter((node) => node.seed_rank).slice(0, STAND_IN_HUBS);
  const clusters = new Map([...hubs, null].map((hub) => [hub, { hub, members: [] }]));
  for (const node of nodes) {
    if (clusters.has(node)) continue;
    const edge = node.explainers.find(
      (each) => clusters.has(each.explainer) && each.explained_away >= LEAST_EXPLAINED,
    );
    clusters.get(edge?.explainer ?? null).members.push({ node, edge });
  }
  return [...clusters.values()].filter(({ hub, members }) => hub || members.length);
}

/** A cluster's first members and any that is `wanted`, the best explained first. */
export function drawnMembers({ members }, most, wanted) {
  const drawn = members.filter(({ node }, index) => index < most || wanted.has(node));
  return drawn.sort((a, b) => (b.edge?.explained_away ?? 0) - (a.edge?.explained_away ?? 0));
}

/** The strongest edges from a drawn subgroup to a hub that is not its own. */
export function crossEdges(hubs, members) {
  const toHubs = (node, own) =>
    node.explainers.filter((edge) => edge !== own && hubs.has(edge.explainer));
  const strongest = (edges, least) =>
    edges
      .filter((edge) => edge.explained_away >= least)
      .sort((a, b) => b.explained_away - a.explained_away)
      .slice(0, CROSS_EDGES);
  return [
    ...strongest(
      [...hubs].flatMap((hub) => toHubs(hub)),
      LEAST_EXPLAINED,
    ),
    ...strongest(
      members.flatMap(({ node, edge }) => toHubs(node, edge)),
      2 * LEAST_EXPLAINED,
    ),
  ];
}

/** The place of the `index`th of `total` members in a ring, as seeds lie in a sunflower. */
export function sunflower(index, total, inner, outer) {
  const radius = Math.sqrt(inner ** 2 + ((outer ** 2 - inner ** 2) * (index + 0.5)) / total);
  const angle = index * Math.PI * (3 - Math.sqrt(5)) - 1;
  return { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
}
