"""Clients for the web (`websearch`, `fetch`), SEC EDGAR (`edgar`) and share prices (`prices`).

`webpage`, `fundamentals` and `price_tables` turn their replies into evidence.
"""
