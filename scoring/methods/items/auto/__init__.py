"""The default method: one learned model ranks the lists, and another predicts the ratings."""
