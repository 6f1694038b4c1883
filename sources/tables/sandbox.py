from .query.sandbox import why_off

__all__ = ["why_off"]
