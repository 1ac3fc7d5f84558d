"""Files, as people save and type them, to checked tables."""
