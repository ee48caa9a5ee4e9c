"""The sockets, one handler for each request, and events."""
