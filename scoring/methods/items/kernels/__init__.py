"""The loops that numba compiles. They are imported inside `fit` and `propose`, and so never by a web worker."""
