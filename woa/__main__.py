"""The program's first lines. Ctrl-C during the imports must not end in a traceback."""

import sys


def start() -> None:
    try:
        if sys.getfilesystemencoding() == "ascii":
            import os

            # No accent of a settings file could reach a path, an argument or a variable.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        from woa.cli.main import main

        main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    start()
