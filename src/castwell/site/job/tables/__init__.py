"""The tables that speak of a job's piles: the schedule, any second table of piles, and findings."""
