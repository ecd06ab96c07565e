"""The pile as built: a physical fit to the whole record."""
