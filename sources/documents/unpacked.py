"""The former path of these names."""

from .indexing.unpacking import unpacked as unpacked
