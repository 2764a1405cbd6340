"""A dataset's activity fields: editing them, and reading what lies in each."""
