"""Question sets, a scorer and timings, with which anyone can reproduce Citewell's figures."""
