"""Plays the Windows programs of the tensorflow recipe: stand_in.py WORLD ROLE PROGRAM ARGS...

Each call goes into WORLD/journal, and fails if WORLD/fail holds a file named for it.
"""

import json
import os
import shutil
import sys
import time
import zipfile
from pathlib import Path

world, role, program, *arguments = sys.argv[1:]
world = Path(world)
PACKAGE = "tensorflow/tools/pip_package"
SUMMARY = "tensorflow/python/summary/summary.py"
ZIP = f"{PACKAGE}/simple_console_for_windows.zip"


def begin(name):
    call = {"name": name, "program": program, "args": arguments, "cwd": os.getcwd()}
    with (world / "journal").open("a") as journal:
        print(json.dumps({**call, "env": dict(os.environ), "pid": os.getpid()}), file=journal)
    if (world / "fail" / name).exists():
        sys.exit(f"[1 / 2] working\nwidget.cc(7,1): error: {name} is broken\nFAILED: no success")
    while (world / "hang" / name).exists():
        time.sleep(0.02)


def option(name):
    return next(word.partition("=")[2] for word in arguments if word.startswith(f"{name}="))


def put(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(world / "made" / source, path)


def outputs():
    """Bazel's layout: bazel-bin leads into the execution root, which leads back to the sources."""
    root = Path(option("--output_base"), "execroot/org_tensorflow")
    folder = root / "bazel-out/x64_arm64_windows-fastbuild/bin"
    folder.mkdir(parents=True, exist_ok=True)
    for link, target in ((Path("bazel-bin"), folder), (root / "tensorflow", Path("tensorflow"))):
        link.unlink(missing_ok=True)
        link.symlink_to(target.absolute())
    return root, folder


def bazel():
    command = next(word for word in arguments if not word.startswith("-"))
    if "//src:bazel.exe" in arguments:
        begin("build-bazel")
        put(outputs()[1] / "src/bazel.exe", "bazel.exe")
    elif "@woa_probe//:probe" in arguments:
        begin("probe")
        put(outputs()[1] / "external/woa_probe/probe.exe", "probe.exe")
    elif "--nobuild" in arguments:
        begin("analyse")
    elif command == "build":
        begin("build")
        build_tensorflow()
    else:
        begin(command)
        if command == "test" and any("--build_event_json_file" in word for word in arguments):
            run_tests()


def run_tests():
    if (world / "spoil-zip").exists():
        (Path("bazel-bin") / ZIP).unlink()
        (Path("bazel-bin") / ZIP).touch(0o444)
    shutil.copy(world / "events.jsonl", option("--build_event_json_file"))
    sys.exit(int((world / "exit-code").read_text()))


def build_tensorflow():
    root, folder = outputs()
    put(folder / PACKAGE / "build_pip_package.exe", "build_pip_package.exe")
    put(folder / "_pywrap.pyd", "_pywrap.pyd")
    (folder / "tool.zip").write_bytes(b"another copy of everything")
    generated = folder.relative_to(root)
    entries = {
        "runfiles/tensorflow/__init__.py": "tensorflow/__init__.py",
        f"runfiles/{SUMMARY}": SUMMARY,
        "runfiles/tensorflow/_pywrap.pyd": f"{generated}/_pywrap.pyd",
        "runfiles/tensorflow/tool.zip": f"{generated}/tool.zip",
    }
    params = "".join(f"{name}={path}\n" for name, path in entries.items())
    (folder / f"{ZIP}-0.params").write_text(params)
    # Like Bazel, it does nothing while its inputs are unchanged.
    inputs = "".join((root / path).read_bytes().hex() for path in entries.values())
    stamp = folder / "inputs"
    if not stamp.exists() or stamp.read_text() != inputs:
        stamp.write_text(inputs)
        (folder / ZIP).unlink(missing_ok=True)
        (folder / ZIP).touch(0o444)  # The guide's failure: 0 bytes, and success.
    print("[1,234 / 1,234] done\nINFO: Build completed successfully, 1234 total actions")


def build_pip_package():
    import base64
    import hashlib

    begin("package")
    with zipfile.ZipFile(f"bazel-bin/{ZIP}") as archive:
        files = {name.removeprefix("runfiles/"): archive.read(name) for name in archive.namelist()}
    info = "tensorflow-2.9.0.dist-info"
    files[f"{info}/METADATA"] = Path(PACKAGE, "METADATA").read_bytes()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nTag: cp310-cp310-win_arm64\n"
    rows = [f"{info}/RECORD,,"]
    path = Path(arguments[0], "tensorflow-2.9.0-cp310-cp310-win_arm64.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
            rows.append(f"{name},sha256={digest.decode()},{len(data)}")
        wheel.writestr(f"{info}/RECORD", "\n".join(rows) + "\n")


def build_numpy(folder):
    begin("build-numpy")
    (wheel,) = (world / "made").glob("numpy-*.whl")
    shutil.copy(wheel, folder)


def python():
    if "--without-pip" in arguments:  # The venv of a wheel's build, where a real backend runs.
        os.execv(sys.executable, [sys.executable, *arguments])
    elif arguments[:2] == ["-m", "venv"]:
        begin("venv")
        shutil.rmtree(arguments[-1], ignore_errors=True)
        put(Path(arguments[-1], "Scripts/python.exe"), "python.exe")
    elif arguments[:3] == ["-m", "pip", "wheel"]:  # As earlier releases built it.
        build_numpy(arguments[arguments.index("--wheel-dir") + 1])
    elif arguments[:2] == ["-m", "pip"]:
        begin(f"pip-{arguments[2]}")
        if (world / "fail" / arguments[-1].partition(">")[0].rpartition("/")[2]).is_file():
            sys.exit(f"ERROR: No matching distribution found for {arguments[-1]}")
        if arguments[2] in ("freeze", "list"):
            print("numpy==1.26.4")
        elif "numpy-" in arguments[-1]:
            shutil.copy(arguments[-1], Path(program).with_name("numpy.whl"))
    elif arguments[0] == "-c":
        begin("python-check")
        with zipfile.ZipFile(Path(program).with_name("numpy.whl")) as wheel:
            sys.exit("numpy crashed" if "numpy/broken" in wheel.namelist() else 0)
    else:
        begin(Path(arguments[0]).name)
        if arguments[0] == "configure.py":
            os.execv(sys.executable, [sys.executable, "-S", *arguments])


roles = {"bazel": bazel, "python": python, "build_pip_package": build_pip_package}
roles["backend"] = lambda: build_numpy(arguments[0])
roles.get(role, lambda: begin(role))()
