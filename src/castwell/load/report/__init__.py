"""A test's pages and figures, and the design charts."""
