"""The Python API, which `import socialrec` offers. It speaks in ids and frames, and needs no database."""
