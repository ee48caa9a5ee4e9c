"""The postings, and looking words up in them."""
