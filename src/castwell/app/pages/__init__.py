"""The app's pages, and the parts of the longer ones."""
