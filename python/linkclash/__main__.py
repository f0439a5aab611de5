"""`linkclash` and `python -m linkclash`: both become the native program."""

import os
import signal
import sys
import sysconfig

from linkclash._program import Error, program


def main() -> None:
    # Python ignores SIGPIPE, and exec would pass that on: `linkclash scan | head` must end quietly.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # The extra installs uv beside this script, and that folder need not be on PATH.
    uv = os.path.join(sysconfig.get_path("scripts"), "uv")
    if os.path.isfile(uv):
        os.environ.setdefault("LINKCLASH_UV", uv)
    try:
        os.execv(program(), ["linkclash", *sys.argv[1:]])
    except (Error, OSError) as error:
        print(f"linkclash: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
