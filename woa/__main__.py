"""The program's first lines. Ctrl-C during the imports must not end in a traceback."""

import sys


def start() -> None:
    try:
        if sys.getfilesystemencoding() == "ascii":
            import os

            # No accent of a settings file could reach a path, an argument or a variable.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        if sys.argv[1:2] in (["cc"], ["c++"]):
            from woa.cli.cc_shortcut import take_shortcut

            take_shortcut(sys.argv[1], sys.argv[2:])
        from woa.cli.main import main

        main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    start()
