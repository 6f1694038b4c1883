"""The former place of these names."""

from .renderers.csv import csv_text

__all__ = ["csv_text"]
