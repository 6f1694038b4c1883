"""The former place of these names."""

from .redaction import client_json

__all__ = ["client_json"]
