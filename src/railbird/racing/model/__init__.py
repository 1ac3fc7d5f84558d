"""From features to chances."""
