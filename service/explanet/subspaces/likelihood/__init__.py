"""The parts of the search for contrast subspaces, which `subspaces.contrast` puts together."""
