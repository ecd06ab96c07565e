"""A pour's thermal control plan, and its results in a terminal."""
