"""From readings to what they show: one lattice of temperatures, the fits to it, and piles side by side."""
