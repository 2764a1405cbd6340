"""Models that any task may use. Each takes arrays, knows nothing of tables, and gives its formula and its source."""
