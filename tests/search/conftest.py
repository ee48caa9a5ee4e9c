__all__ = ["harness"]
