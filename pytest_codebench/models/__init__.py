"""Where samples come from: files, providers, agents and conversations."""
