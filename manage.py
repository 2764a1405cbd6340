#!/usr/bin/env python
"""The `socialrec` command, run from a checkout."""

from socialrec.cli import main

if __name__ == "__main__":
    main()
