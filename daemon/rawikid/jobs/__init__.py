"""Background work: the durable queue, its workers and the nightly window."""
