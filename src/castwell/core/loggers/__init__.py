"""The one reader of loggers' files, for piles, pours and load tests: their channels, clocks, rows and faults."""
