"""Finding what the agent keeps learning the hard way: one failure in several sessions, and what fixed it."""
