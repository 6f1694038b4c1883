"""The former path of these names."""

from .lookup import Stated as Stated
