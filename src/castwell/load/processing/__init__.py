"""From readings to stages, criteria, forces and estimates."""
