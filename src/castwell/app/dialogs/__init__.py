"""The windows that open over a page."""
