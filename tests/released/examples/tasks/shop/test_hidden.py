"""The hidden tests are those in overlay/, which is laid over the repository."""
