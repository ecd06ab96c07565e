"""The commands under ``castwell slab``."""
