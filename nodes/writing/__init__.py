"""Writing a question's report.

`question_report` has it written and checked, `caveats` lists its gaps and contradictions, and `language` warns if it is
in the wrong language.
"""
