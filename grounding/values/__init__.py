"""A grid cell's value, in whole units and with its sign. `read_value` reads a worker's, `typed_value` a person's."""

from .amounts import names_period
from .cells import read_value, typed_value, yes_or_no
from .reading import Reading, number_text, plain_number

__all__ = ["Reading", "names_period", "number_text", "plain_number", "read_value", "typed_value", "yes_or_no"]
