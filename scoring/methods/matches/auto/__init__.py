"""The default method: the chance of interest times the chance of a reply, with exposure spread."""
