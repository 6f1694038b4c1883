"""The engine that needs no model. It looks figures up in tables, and quotes the sentences that match.

`engine.ExtractiveEngine` is the entry point. `questions` and `follow_ups` read a question, `quotes` splits a passage
into sentences, `choice` picks among them, `margins` calculates the usual margins, and `cells` fills a grid's cell.
"""
