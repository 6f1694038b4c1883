"""The result of a run: the `Report`, the files that it is saved as, and its check against the sources.

- `report` has the `Report` that users hold, and `content` its fields. `formats` saves one by its file's ending.
- `outline/` lays out a question, a grid or an audit as blocks, in the words of `phrases/`. Before that, `redaction`
  removes what the reader isn't to see, and `caveats` sorts the gaps and warnings.
- `renderers/` writes Markdown, Word, PDF, CSV and Excel from an outline, and `viewer/` writes HTML.
- `provenance/` follows a figure back to the quote, cell or calculation that gives it.
- `recheck` is `vmao check` for a saved report, for which `source_files` reads the cited files again.
"""
