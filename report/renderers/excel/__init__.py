"""The Excel workbook of a question, a grid or an audit.

`workbook` has `render`. `question`, `grid` and `audit` each fill one kind's sheets, with the parts in `summary` and
`sources`. `values` and `formulas` make typed cells, and `sheets` writes them, with `styles` and `sizes`.
"""
