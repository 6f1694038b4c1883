"""The rules that the nodes apply, which need no graph.

`budget` divides the limit, `scheduling` says what runs next, and `stopping` when to stop. `memory` chooses the notes
that workers share, `reuse` the claims that a follow-up may keep, and `draft_check` the statements that a report may
keep.
"""
