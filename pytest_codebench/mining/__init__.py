"""Make tasks from a repository's commits.

history.py       list the commits, and tell each one's tests from its code
declarations.py  read what a project says that its tests need
environments.py  the environments to try for a commit
verification.py  run the tests before and after, until one of those works
specs.py         write the spec; `issues.py` and `new_names.py` give it parts
miner.py         take a commit through all of that
"""
