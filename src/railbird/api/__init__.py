"""One function for each command: read, then compute."""
