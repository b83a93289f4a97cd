"""The parts of the search for outlying aspects, which `subspaces.outlying` puts together."""
