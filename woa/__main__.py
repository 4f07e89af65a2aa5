"""The program's first lines. Ctrl-C during the imports must not end in a traceback."""


def start() -> None:
    try:
        from woa.cli.main import main

        main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    start()
