from tests.projection.shelf import shelf

__all__ = ["shelf"]
