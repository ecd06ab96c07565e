"""The commands under ``castwell echo``."""
