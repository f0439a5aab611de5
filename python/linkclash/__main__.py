"""`linkclash` and `python -m linkclash`: both become the native program."""

import os
import signal
import sys

from linkclash._program import Error, program


def main() -> None:
    # Python ignores SIGPIPE, and exec would pass that on: `linkclash scan | head` must end quietly.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(program(), ["linkclash", *sys.argv[1:]])
    except (Error, OSError) as error:
        print(f"linkclash: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
