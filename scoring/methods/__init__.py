"""The mathematics. It imports no Django, and knows people and items only as positions in a `Community`.

`models` holds what any task may use, and each task's folder holds its methods. `base` is their interface.

The comment on a constant says what it does and ends with where its value came from:

- *Tuned*: chosen by hand on validation splits of the public data sets in docs/benchmarks.md.
- *Bound*: it caps time or memory, and changes no result on data below it.
- *Convention*: a usual value or a rule of thumb, which was never tuned.
- Otherwise it names the paper.
"""
