"""Pour files, tables of pours, loggers' files and weather files."""
