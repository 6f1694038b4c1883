"""Calling a language model.

`models` builds a model from its name, and `caller` makes one call within an allowance, with retries and stand-ins.
`conversation` holds the messages, `failures` says what a provider's error means, `pace` spaces calls out after a
throttle, `prices` gives their cost, and `transcript` records them.
"""
