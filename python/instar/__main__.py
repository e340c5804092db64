"""The `instar` command that pip installs: it becomes the program, with this environment's Python."""

import os
import signal
import sys

from instar.program import find_program

BAD_USAGE = 2


def use_this_python() -> None:
    os.environ["INSTAR_PYTHON"] = sys.executable
    # A config's own command, such as [python3, train.py], should run as in the activated environment.
    folder, path = os.path.dirname(sys.executable), os.get_exec_path()
    if folder not in path:
        os.environ["PATH"] = os.pathsep.join([folder, *path])


def main() -> None:
    if not os.environ.get("INSTAR_PYTHON"):
        use_this_python()
    # Python ignores these, and the program and its children would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        program = find_program()
        if os.path.realpath(program) == os.path.realpath(sys.argv[0]):
            raise FileNotFoundError("this installation lacks its program; install Instar again")
        os.execv(program, ["instar", *sys.argv[1:]])
    except OSError as error:
        print(f"instar: {error}", file=sys.stderr)
        sys.exit(BAD_USAGE)


if __name__ == "__main__":
    main()
