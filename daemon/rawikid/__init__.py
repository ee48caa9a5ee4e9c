"""The rawiki daemon. Nothing in this package is public: programs use `rawiki`."""
