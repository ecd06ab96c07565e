"""A site's piles, read together."""
