"""An article as data and as Markdown, and the entries of the log. No I/O."""
