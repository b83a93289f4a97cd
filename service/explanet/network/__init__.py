"""The explanation network: pair sums, edge weights, PageRank and seeds."""
