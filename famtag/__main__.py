"""The `famtag` command, and `python -m famtag`."""

import sys


def run() -> None:
    try:
        from famtag.cli.main import main  # in here, so that Ctrl-C is quiet during the imports too

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    run()
