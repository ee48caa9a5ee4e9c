"""May this be written? Quotations, figures and meaning, judged against the sources."""
