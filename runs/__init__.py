"""Starting, saving and reviewing runs. The terminal and the app both work through this package.

`api` has `ask`, `grid`, `audit` and `resume`, and `execution` takes each to its report. `databases` opens the `store`
of saved runs and their `signoffs`. `progress` and `status` say how far a run has come. `backend` is what the app
calls: sets of sources, uploads, and runs in background processes. `doctor` checks a set-up.
"""
