"""The ground, as site investigations record it: AGS files, the names of soils, and boring logs."""
