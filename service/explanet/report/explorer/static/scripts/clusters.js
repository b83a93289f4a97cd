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

/** A cluster's first members, the best explained first. Any others that are `wanted` follow. */
export function drawnMembers({ members }, most, wanted) {
  const share = ({ edge }) => edge?.explained_away ?? 0;
  const first = members.slice(0, most).sort((a, b) => share(b) - share(a));
  return [...first, ...members.slice(most).filter(({ node }) => wanted.has(node))];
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

/** The place of the `index`th of `total` members in a ring, as in a sunflower. Extras lie on the rim. */
export function sunflower(index, total, inner, outer) {
  const share = Math.min(1, (index + 0.5) / total);
  const radius = Math.sqrt(inner ** 2 + (outer ** 2 - inner ** 2) * share);
  const angle = index * Math.PI * (3 - Math.sqrt(5)) - 1;
  return { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
}
