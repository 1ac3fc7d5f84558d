"""Price spellings, margins and place chances."""
