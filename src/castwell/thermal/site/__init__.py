"""A site's piles together."""
