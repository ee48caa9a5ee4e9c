"""Speed and memory, through the real daemon and client, beside peers in the same run."""
