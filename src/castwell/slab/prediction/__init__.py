"""A planned pour, its weather, and its temperatures and stresses over time."""
