"""One module for each kind of result that has pictures."""
