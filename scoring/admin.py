"""Admin pages for runs and their settings."""
