"""Where evidence comes from.

`readers` turns files into passages, and `documents` indexes and searches them. `tables` opens sheets to SQL,
`outside` reaches the web and market data, and `audit` ties a document's figures to the files.
"""
