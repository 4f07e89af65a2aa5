"""The options of cl.exe and link.exe that woa knows, as patterns without their / or -.

A translation is a list of clang's options, in which \\1 is the pattern's group. An option that is
neither translated nor harmless is refused.
"""

Translations = dict[str, list[str]]

_PRECISE = ["-fno-fast-math", "-ffp-contract=off"]
_MACRO = r"[A-Za-z_$][\w$]*"

COMPILER: Translations = {
    rf"D\s*({_MACRO}(?:\([^)]*\))?)[=#](.*)": [r"-D\1=\2"],
    rf"([DU])\s*({_MACRO})": [r"-\1\2"],
    # MSVC's extensions stay on under /std:, as GNU's do under gnu.
    r"std:c\+\+(?:latest|23preview)": ["-std=gnu++23"],
    r"std:c\+\+(14|17|20|23)": [r"-std=gnu++\1"],
    r"std:clatest": ["-std=gnu23"],
    r"std:c(11|17)": [r"-std=gnu\1"],
    r"J": ["-funsigned-char", "-D_CHAR_UNSIGNED"],
    r"Zp": ["-fpack-struct=1"],
    r"Zp([124])": [r"-fpack-struct=\1"],
    r"Zp(?:8|16)": ["-fpack-struct=0"],
    # Under MSVC's /fp:fast, isnan and isinf still work.
    r"fp:fast": ["-ffast-math", "-fno-finite-math-only"],
    r"fp:precise": _PRECISE,
    r"fp:strict": [*_PRECISE, "-frounding-math", "-ffp-exception-behavior=strict"],
    r"fp:except": ["-ffp-exception-behavior=strict"],
    r"fp:except-": ["-ffp-exception-behavior=ignore"],
    r"fp:contract": ["-ffp-contract=on"],
    r"O(?:b\d|[gisty]-?)*d(?:b\d|[gisty]-?)*": ["-O0"],
    r"O(?:b\d|[gisty]-?)*1(?:b\d|[gisty]-?)*": ["-Os"],
    r"O(?:b\d|[gisty]-?)*[2x](?:b\d|[gisty]-?)*": ["-O2"],
    r"GS|sdl": ["-fstack-protector-strong"],
    r"GS-": ["-fno-stack-protector"],
    r"guard:cf": ["-mguard=cf"],
    r"guard:cf-": ["-mguard=none"],
    r"volatile:ms": ["-fms-volatile"],
    r"volatile:iso": ["-fno-ms-volatile"],
    r"Zc:char8_t": ["-fchar8_t"],
    r"Zc:char8_t-": ["-fno-char8_t"],
    r"Zc:alignedNew": ["-faligned-allocation"],
    r"Zc:alignedNew-": ["-fno-aligned-allocation"],
    r"Zc:sizedDealloc": ["-fsized-deallocation"],
    r"Zc:sizedDealloc-": ["-fno-sized-deallocation"],
    r"Zc:threadSafeInit": ["-fthreadsafe-statics"],
    r"Zc:threadSafeInit-": ["-fno-threadsafe-statics"],
    r"Zc:trigraphs": ["-ftrigraphs"],
    r"Zc:trigraphs-": ["-fno-trigraphs"],
    r"LD": ["-shared"],
}
# cl.exe ignores the /arch: of another processor.
PROCESSOR: dict[str, Translations] = {
    "arm64": {
        r"arch:armv([89])\.0": [r"-march=armv\1-a"],
        r"arch:armv([89]\.[1-9])": [r"-march=armv\1-a"],
        r"arch:(?:IA32|SSE[\d.]*|AVX[\d.]*)": [],
    },
    "x64": {
        r"arch:SSE4\.2": ["-msse4.2"],
        r"arch:AVX": ["-mavx"],
        r"arch:AVX2": ["-march=x86-64-v3"],
        r"arch:AVX512": ["-march=x86-64-v4"],
        r"arch:(?:IA32|SSE2?|armv[\d.]+)": [],
    },
}
HARMLESS_TO_COMPILER = (
    # Warnings and other messages. MSVC's warnings are not clang's, so /WX goes too.
    r"W[0-4L]|Wall|WX-?|Wv(:.*)?|w|w[deo1-4]\s*\d+|nologo|FC|showIncludes|analyze(-|:.*)?",
    r"diagnostics:.*|errorReport:.*|external:(W[0-4]|anglebrackets|templates-?)|options:strict",
    # How the compiler works, and which other files it writes.
    r"MP\d*|FS|Gm-?|Zm\d+|Zf|bigobj|cgthreads\d|Brepro|Y[cu].*|Y-|F[AadpRr].*|d1trimfile:.*",
    r"experimental:(external|preprocessor|deterministic|c11atomics)",
    # Debug information and checks for debugging.
    r"Z[7iI]|Zo-?|ZH:\w+|JMC-?|RTC[1csu]+|sdl-|d2Zi\+",
    # Tuning.
    r"O(b\d|[gisty]-?)+|G[FLwy]-?|GA|Gs\d*|favor:\w+|Qpar-?|Q(par|vec)-report:\d",
    r"d2FH4-?|d2SSAOptimizer-|openmp-|guard:ehcont-",
    # Exceptions and RTTI are always on, and both targets have one calling convention.
    r"EH([scr]-?|a-)+|GX-?|GR-?|G[drz]|vm[bgmsv]|vd[012]",
    # The C runtime is always Windows' own UCRT.
    r"M[DT]",
    # clang reads and writes UTF-8.
    r"(?i:utf-8|(source|execution)-charset:(utf-8|\.65001))|validate-charset-?",
    # clang follows the standard. Code that needs these to be off fails to compile.
    r"permissive-?|Z[ae]",
    r"Zc:(__cplusplus|inline|lambda|preprocessor|referenceBinding|rvalueCast|strictStrings)-?",
    r"Zc:(externC|externConstexpr|gotoScope|hiddenFriend|nrvo|throwingNew|twoPhase)-?",
    r"Zc:(__STDC__|auto|enumTypes|forScope|implicitNoexcept|noexceptTypes|static_assert)",
    r"Zc:(templateScope|ternary|tlsGuards|wchar_t)",
)

# The linker's options may be in any letter case.
LINKER: Translations = {
    r"dll": ["-shared"],
    r"guard:cf": ["-Wl,--guard-cf"],
    r"guard:no": ["-Wl,--no-guard-cf"],
}
# lld-link takes these as they are.
SAME_IN_LLD = (
    r"(align|alternatename|base|delayload|dependentloadflag|entry|export|filealign|heap):.+",
    r"(include|merge|nodefaultlib|section|stack|subsystem|swaprun|version):.+",
    r"(allowisolation|appcontainer|cetcompat|dynamicbase|fixed|highentropyva)(:no)?",
    r"(integritycheck|largeaddressaware|nxcompat|tsaware)(:no)?|force:multiple|noentry|release",
)
HARMLESS_TO_LINKER = (
    r"link|nologo|wx(:no)?|ignore:[\d,]+|verbose(:\w+)?|errorreport:\w+|cgthreads:\d|brepro",
    r"debug(:\w+)?|debugtype:.+|pdb(altpath|stripped)?:.+|map(:.+)?|mapinfo:\w+|profile",
    r"incremental(:\w+)?|ilk:.+|ltcg(:(incremental|nostatus|off|status))?|opt:[\w=,]+",
    r"noimplib|noexp|tlbid:\d+|safeseh(:no)?",
    r"manifest(:no|:embed(,id=\d)?)?|manifestfile:.+|manifestuac:no",
)
# woa's own runtime and Python's import library are in every link.
REPLACED_LIBRARIES = (
    r"(lib)?(cmt|cpmt|ucrt|vcruntime)|msvcp?rt|oldnames|legacy_stdio_definitions|python3\d*t?"
)

REASONS = {
    r"openmp.*": "woa has no OpenMP runtime",
    r"EH.*": "catch cannot take Windows' structured exceptions",
    r"M[DT]d|LDd": "woa has no debug runtime",
    r"Zp\d?": "it would also pack the classes of the C++ library",
    r"(source|execution)-charset:.*": "clang knows only UTF-8",
    r"(?i:machine):.*": "it names another processor",
}
