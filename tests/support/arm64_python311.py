"""An ARM64 Windows CPython 3.11, built with woa's compiler from Debian's source.

numpy 1.x needs a Python before 3.13, and no registry has one for ARM64 Windows. This one takes a
few minutes to build, and lacks the modules whose libraries are not in CPython's own tree.
"""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.arm64_python import cc, ffi_folder
from tests.support.cache import SHARED_HOME, ZIG_CACHE, cached, call
from tests.support.cli import woa
from tests.support.debian_sources import upstream_source

_FLAGS = [
    *("-O1", "-w", "-DNDEBUG", "-fwrapv", "-fno-strict-aliasing", "-fms-extensions"),
    *("-DWIN32", "-D_WIN32_WINNT=0x0602", "-D__USE_MINGW_ANSI_STDIO=0", '-DPY3_DLLNAME=L"python3"'),
    "-Wno-incompatible-pointer-types",  # int * for long *, which MSVC allows
    *("-IInclude", "-IInclude/internal", "-IPC", "-IPython"),
]
_CORE = [
    "-DPy_BUILD_CORE",
    "-DPy_BUILD_CORE_BUILTIN",
    "-D_Py_HAVE_ZLIB",
    '-DMS_DLL_ID="3.11-arm64"',
]
_VPATH = r'-DVPATH="..\\.."'
_FLAGS_OF_FILES = {
    "getpath.c": [
        *("-DPREFIX=NULL", "-DEXEC_PREFIX=NULL", "-DVERSION=NULL"),
        *(_VPATH, '-DPYDEBUGEXT=""', '-DPLATLIBDIR="DLLs"'),
    ],
    "sysmodule.c": [_VPATH],
    "posixmodule.c": ["-include", "process.h"],
    "deepfreeze.c": ["-O0"],
    "Python-ast.c": ["-O0"],
}
# With MSVC's branch of pyconfig.h, sizes, wheel tags and sys.version's (ARM64) are python.org's.
_PYCONFIG = {
    "#ifdef _MSC_VER\n\n/* We want": "#include <sys/types.h>\n#if 1\n\n/* We want",
    "typedef int pid_t;": "",
    '#define COMPILER "[gcc]"': "",
    '("[MSC v." _Py_STRINGIZE(_MSC_VER) " " SUFFIX "]")': '("[Clang " SUFFIX "]")',
    "defined(_M_ARM64)": "defined(__aarch64__)",
}
# These are an enum in Microsoft's headers, and macros already in MinGW's.
_SOCKET = {"#ifdef MS_WINDOWS\n#define IPPROTO_ICMP ": "#if 0\n#define IPPROTO_ICMP "}
_LIBRARIES_OF_MODULES = {
    "_asyncio": "",
    "_ctypes": "ole32 oleaut32 uuid",
    "_multiprocessing": "ws2_32",
    "_overlapped": "ws2_32",
    "_queue": "",
    "_socket": "ws2_32 iphlpapi",
    "_uuid": "rpcrt4",
    "pyexpat": "",
    "select": "ws2_32",
    "unicodedata": "",
}
_MODULE = ["-IModules/expat", "-DXML_STATIC", "-DPYEXPAT_EXPORTS", "-DDONT_USE_SEH"]
_ENV = {"WOA_HOME": str(SHARED_HOME), "ZIG_GLOBAL_CACHE_DIR": str(ZIG_CACHE)}


def arm64_python311():
    """The folder for --python-root."""
    return cached("arm64-python-3.11", _build) / "python"


def _build(folder):
    tree, root = folder / "source", folder / "python"
    shutil.copytree(upstream_source("python3.11"), tree)
    shutil.copytree(upstream_source("zlib"), tree / "zlib")
    _copy_library_and_headers(tree, root)
    _freeze_modules(tree)
    _edit(tree / "PC/pyconfig.h", _PYCONFIG)

    core = _compile(tree, _sources(tree, "pythoncore"), [*_CORE, "-Izlib"])
    libraries = ["-lversion", "-lws2_32", "-lpathcch", "-lbcrypt", "-Wl,--out-implib,python311.lib"]
    cc("-s", "-shared", *core, *libraries, "-o", root / "python311.dll", cwd=tree)
    program = [*_compile(tree, ["Programs/python.c"], []), "python311.lib"]
    cc("-s", *program, "-municode", "-Wl,--stack,4000000", "-o", root / "python.exe", cwd=tree)
    _build_modules(tree, root)
    shutil.rmtree(tree)


def _build_modules(tree, root):
    _edit(tree / "Modules/socketmodule.c", _SOCKET)
    ffi = ffi_folder()
    shutil.copy(ffi / "ffi-8.dll", root)
    for name, libraries in _LIBRARIES_OF_MODULES.items():
        inputs = _compile(tree, _sources(tree, name), [*_MODULE, f"-I{ffi}"])
        inputs += ["python311.lib", ffi / "ffi-8.dll", *(f"-l{it}" for it in libraries.split())]
        cc("-s", "-shared", *inputs, "-o", root / f"DLLs/{name}.pyd", cwd=tree)


def _edit(file, changes):
    text = file.read_text()
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, new)
    file.write_text(text)


def _copy_library_and_headers(tree, root):
    """The headers are as python.org ships them, so extensions are built as for a pinned Python."""
    shutil.copytree(tree / "Lib", root / "Lib", ignore=shutil.ignore_patterns("test", "idlelib"))
    shutil.copytree(tree / "Include", root / "include")
    shutil.copy(tree / "PC/pyconfig.h", root / "include")
    (root / "DLLs").mkdir()


def _freeze_modules(tree):
    assert sys.version_info[:2] == (3, 11), "only Python 3.11 can freeze its own modules"
    project = _project(tree, "_freeze_module")
    module = r'Include="\.\./([^"]+\.py)">\s*<ModName>(.*?)<.*?<OutFile>\$\(PySourcePath\)(.*?)<'
    for source, name, header in re.findall(module, project, re.DOTALL):
        call(sys.executable, "Programs/_freeze_module.py", name, source, header, cwd=tree)
    frozen = re.findall(r"Python/frozen_modules/[\w.]+\.h:[\w.]+", project)
    script = "Tools/scripts/deepfreeze.py"
    call(sys.executable, script, *frozen, "-o", "Python/deepfreeze/deepfreeze.c", cwd=tree)


def _project(tree, name):
    return (tree / f"PCbuild/{name}.vcxproj").read_text("utf-8-sig").replace("\\", "/")


def _sources(tree, name):
    files = re.findall(r'ClCompile Include="([^"]+)"', _project(tree, name))
    return [file.removeprefix("../").replace("$(zlibDir)", "zlib") for file in files]


def _compile(tree, sources, flags):
    compiler = woa("cc", "-print-prog-name=cc", env=_ENV).out.strip()

    def compile_one(source):
        own = _FLAGS_OF_FILES.get(os.path.basename(source), [])
        argv = [compiler, *_FLAGS, *flags, *own, "-c", source, "-o", f"{source}.o"]
        call(*argv, cwd=tree, env=os.environ | _ENV)
        return f"{source}.o"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, sources))
