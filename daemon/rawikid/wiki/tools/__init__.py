"""The tools with which a language model or an assistant reads and edits the wiki."""
