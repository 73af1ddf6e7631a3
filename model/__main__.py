"""`cefrlp model` as a module: for `torchrun`, and for a machine where nothing is installed."""

import sys

from cefrlp.cli.root import main

main(["model", *sys.argv[1:]])
