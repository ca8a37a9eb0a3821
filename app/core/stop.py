"""Notes SIGTERM or Ctrl-C, for a loop to act on between two pieces of work.

An exception raised by the handler would land anywhere: between sending a message and recording it,
or in an `except` that swallows it. A second signal ends the process at once.
"""

import signal

SIGNALS = (signal.SIGTERM, signal.SIGINT)

asked = False


def listen() -> None:
    for number in SIGNALS:
        signal.signal(number, ask)


def ask(*_: object) -> None:
    global asked
    asked = True
    for number in SIGNALS:
        signal.signal(number, signal.SIG_DFL)
