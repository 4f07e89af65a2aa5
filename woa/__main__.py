"""The program's first lines. Ctrl-C during the imports must not end in a traceback."""

import sys


def start() -> None:
    try:
        if sys.argv[1:2] in (["cc"], ["c++"]):
            from woa.cli.cc_shortcut import take_shortcut

            take_shortcut(sys.argv[1], sys.argv[2:])
        from woa.cli.main import main

        main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    start()
