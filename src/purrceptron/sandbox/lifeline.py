"""Windows has no signal to interrupt a child, or to end it with its parent. A pipe does both.

The child gets it in the place of standard error, which spares us from passing on a handle.
"""

import os
import signal
import threading


def hold() -> None:
    """In the child: each byte is a Ctrl-C, and the end of the pipe is the end of the parent."""
    line = os.dup(2)
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), 2)

    def listen() -> None:
        try:
            while os.read(line, 1):
                signal.raise_signal(signal.SIGINT)
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
