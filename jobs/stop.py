import signal

SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Stop:
    """Notes SIGTERM or Ctrl-C, for a loop to act on between two pieces of work.

    An exception raised by the handler would land anywhere: between sending a message and recording
    it, or in an `except` that swallows it. A second signal ends the process at once.
    """

    def __init__(self) -> None:
        self.asked = False
        for number in SIGNALS:
            signal.signal(number, self.ask)

    def ask(self, *_: object) -> None:
        self.asked = True
        for number in SIGNALS:
            signal.signal(number, signal.SIG_DFL)
