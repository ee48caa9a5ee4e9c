from tests.projection.harness import harness

__all__ = ["harness"]
