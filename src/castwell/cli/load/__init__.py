"""Load tests: what does this pile carry, and how much of that reaches the toe?"""
