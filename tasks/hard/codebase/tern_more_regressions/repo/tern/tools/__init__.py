"""Tools for the authors of scripts. Nothing in the rest of the package needs them."""
