"""Readers of loads and movements, strains, gauges' depths and SPT logs. Files are told apart by their columns."""
