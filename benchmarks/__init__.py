"""Speed and accuracy, each set beside a peer or a baseline in the same run."""
