"""Run-length encode the one argument."""

import sys
from itertools import groupby


def encode(text):
    return "".join(f"{len(list(run))}{letter}" for letter, run in groupby(text))


def main(arguments):
    if len(arguments) != 1:
        print("usage: rle.py TEXT", file=sys.stderr)
        return 2
    print(encode(arguments[0]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
