"""One module for each kind of result, whose `view` says what it means."""
