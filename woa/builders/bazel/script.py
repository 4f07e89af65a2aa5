"""run_test.sh: the test command, for people who want to run it by hand."""

from itertools import count, pairwise
from pathlib import PurePath, PureWindowsPath

from woa.builders.bazel.command_line import WHEEL_VARIABLE
from woa.system.environment import NETWORK_VARIABLES
from woa.system.home import Home
from woa.system.process import Command
from woa.system.quoting import quote
from woa.system.redact import redact_words


def script_for(command: Command, home: Home, wheel_hash_file: PurePath | None = None) -> str:
    assert command.cwd and command.env
    windows = isinstance(command.cwd, PureWindowsPath)
    secrets = count(1)

    def written(word: str, before: str = "") -> str:
        """A word, quoted. The user must supply one that holds a secret."""
        if (shown := redact_words([before, word])[1]) == word:
            return quote(word, "bash")
        name = f"WOA_SECRET_{next(secrets)}"
        advice = f"set it to the whole argument {shown}"
        return f'"${{{name}:?$(printf %s {quote(advice, "bash")})}}"'

    env = {"WOA_HOME": str(home), **command.env}
    variables = {name: written(f"{name}={value}") for name, value in env.items()}
    program, *arguments = command.words
    if windows:
        # MSYS2 turns PATH from its own form into Windows' when it starts a Windows program.
        variables["PATH"] = f'PATH="$(/usr/bin/cygpath -up {quote(command.env["PATH"], "bash")})"'
        program = PureWindowsPath(program).as_posix()
    names, reading = list(NETWORK_VARIABLES), ""
    if wheel_hash_file:
        names.append(WHEEL_VARIABLE)
        file = quote(wheel_hash_file.as_posix(), "bash")
        reading = f"[ ! -f {file} ] || read -r {WHEEL_VARIABLE} < {file}\n"
    passed_on = [f'${{{name}+"{name}=${name}"}}' for name in names]
    end_of_flags = len(arguments) - arguments[::-1].index("--") - 1
    flags, targets = arguments[:end_of_flags], arguments[end_of_flags:]
    words = [
        " ".join(passed_on),
        *variables.values(),
        # env would take a path with "=" in it for a variable.
        "/bin/sh -c 'exec \"$@\"' sh" if "=" in program else "",
        *(written(word, before) for before, word in pairwise(["", program, *flags])),
        '"$@"',
        *(quote(word, "bash") for word in targets),
    ]
    return (
        "#!/usr/bin/env bash\n"
        "# Written by woa. Runs the tests in the build's environment; arguments go to Bazel.\n"
        "set -e\n"
        "export MSYS_NO_PATHCONV=1 MSYS2_ARG_CONV_EXCL='*'\n"
        f"cd {quote(command.cwd.as_posix(), 'bash')}\n"
        f"{reading}"
        "exec /usr/bin/env -i \\\n  " + " \\\n  ".join(filter(None, words)) + "\n"
    )
