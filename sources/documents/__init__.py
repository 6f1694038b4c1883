"""The user's documents. Start with `library.Library`, which lists, searches and reads them.

`indexing/` reads files into the catalog and `search/` ranks their passages; `index` keeps both up to date.
`lookup` finds the cell that states a measure, and `rows` says which files each row of a grid is about.
"""
