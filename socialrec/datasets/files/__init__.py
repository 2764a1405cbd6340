"""From the files that people have to batches of text cells: find, unpack, decode, split, and map the columns."""
