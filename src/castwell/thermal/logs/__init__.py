"""The site's other records of a pile: the log of its pour, and the log of a borehole near it."""
