"""Tasks, and the folders and repositories that they are read from.

`discovery` finds task folders and reads each into a `task.Task`. The plugin imports `names` in
every pytest run, and the judge imports `layouts`, so this module imports nothing.
"""
