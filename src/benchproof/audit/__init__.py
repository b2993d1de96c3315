"""Work on stored runs: verifying, regrading, merging and comparing them."""
