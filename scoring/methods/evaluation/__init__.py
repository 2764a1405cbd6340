"""Compares a task's methods on held-out data. Each task has a module here with a function `evaluate`."""
