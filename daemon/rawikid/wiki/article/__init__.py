"""Articles and log entries as text: reading them, and laying them out."""
