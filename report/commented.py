"""The former place of these names."""

from .renderers.word_comments import is_word_audit as is_of_word

__all__ = ["is_of_word"]
