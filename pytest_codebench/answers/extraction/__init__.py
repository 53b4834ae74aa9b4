"""Take the program or the patch out of a chat reply. Start reading at `reply`."""
