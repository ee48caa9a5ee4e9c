"""What the sources speak of: terms, their aliases, and the evidence for each subject."""
