"""The loops that numba compiles. They are imported inside the functions that call them, since numba loads slowly."""
