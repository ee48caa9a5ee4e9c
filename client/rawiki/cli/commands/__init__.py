"""One function for each command. A module is imported only when one of its commands runs."""
