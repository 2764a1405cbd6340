"""Who may open what. Each other file here that is not a test describes the addresses of one part of the product.

`RULES` maps each URL name to the visitors that get in, or to `Split(read, write)` where reading and writing differ.
An optional `arguments(dataset)` makes what those addresses need, and returns the values of their path parameters.
`dataset`, `person`, `item` and `task` have values already.
"""

from collections import namedtuple

MANAGERS = {"manager"}
READERS = MANAGERS | {"reader"}
LABELERS = MANAGERS | {"labeler"}
MEMBERS = READERS | LABELERS
SIGNED_IN = MEMBERS | {"outsider"}
ANYONE = SIGNED_IN | {"anonymous"}
ADMINISTRATORS = set()

Split = namedtuple("Split", "read write")
