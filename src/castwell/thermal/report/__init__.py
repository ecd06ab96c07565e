"""What a thermal report shows: its pages and their figures."""
