"""The formats that a report is saved in, other than HTML and JSON.

`markdown`, `word`, `pdf`, `csv` and `excel` each have a `render` that takes an `Outline` and returns the file's bytes.
`word_comments` comments on an audited Word file instead. `drawings` and `charts` make the pictures.
"""
