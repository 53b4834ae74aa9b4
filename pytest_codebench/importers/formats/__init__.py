"""The importers, one file a format. `importers/__init__.py` says how to add one."""
