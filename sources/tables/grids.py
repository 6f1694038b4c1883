from .files import sheets_in as read_grids

__all__ = ["read_grids"]
