"""The loops that numba compiles. They are imported inside `fit` and `propose`, since numba loads slowly."""
