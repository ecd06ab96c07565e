"""Sharing piles and their confirmed outcomes as field evidence, and scoring the checks on what others share."""
