"""The `vmao` command. It turns flags into calls of `runs/`, and shows what comes back.

`main` is the entry point, and `app` gathers the commands. A command imports what is heavy only when it is run, so that
`vmao --help` is quick. `options` has the flags that commands share.
"""
