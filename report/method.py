"""The former place of these names."""

from .outline.method import dollars

__all__ = ["dollars"]
