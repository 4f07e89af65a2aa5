"""Calls one hook of a project's build backend (PEP 517). The call is JSON on the command line."""

import importlib
import json
import os
import sys
from functools import reduce
from pathlib import Path
from typing import Any


def main() -> None:
    call = json.loads(sys.argv[1])
    target, told = json.loads(os.environ["WOA_TARGET_PYTHON"]), call["pretence"]
    if told["setuptools"]:
        importlib.import_module("woa_extensions").prepare(target)
    importlib.import_module("woa_pretence").pretend(target, told)
    sys.path[:0] = map(os.path.abspath, call["path"])
    module, _, attributes = call["backend"].partition(":")
    backend = reduce(getattr, filter(None, attributes.split(".")), importlib.import_module(module))
    # A backend need not have the hook that names further requirements.
    hook: Any = getattr(backend, call["hook"], lambda *_: [])
    Path(call["answer"]).write_text(json.dumps(hook(*call["arguments"])))


if __name__ == "__main__":
    main()
