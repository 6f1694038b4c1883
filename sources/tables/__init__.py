"""The user's spreadsheets and CSV files, as passages for search (`sheets`) and as tables for SQL (`inventory`).

A file goes through `files`, which reads its rows; `structure`, which finds and types its tables; `store`, which keeps
them; and `query`, which runs SQL and Python on them.
"""
