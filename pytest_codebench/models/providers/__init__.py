"""One file for each way of getting a reply. All of them run in the controller."""
