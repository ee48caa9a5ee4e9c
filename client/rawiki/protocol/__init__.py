"""All that client and daemon share: one struct for each request, result and event.

docs/protocol.md is the authority. The protocol grows only by adding: a new field goes last and
has a default, because a request's fields are also the arguments of its `Client` method.
"""
