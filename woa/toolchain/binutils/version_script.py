"""ld's --version-script. A DLL has no symbol versions, but the script also limits its exports."""

import re
from fnmatch import fnmatchcase

_COMMENT = re.compile(r"/\*.*?\*/|#[^\n]*", re.DOTALL)
_TOKEN = re.compile(r'extern\s*"[^"]*"|"[^"]*"|(?:global|local)\s*:(?!:)|[{};]|[^\s{};]+')


class VersionScript:
    """The patterns under `global:` and `local:` in the text of one or more scripts."""

    def __init__(self, text: str) -> None:
        # By their scope, and by whether they are for demangled names.
        self._patterns: dict[tuple[str, bool], set[str]] = {}
        depth, scope, is_cxx = 0, "global", False
        for token in _TOKEN.findall(_COMMENT.sub(" ", text)):
            if token == "{":
                depth += 1
            elif token == "}":
                depth, is_cxx = depth - 1, False
                scope = scope if depth else "global"
            elif label := re.fullmatch(r"(global|local)\s*:", token):
                scope = label[1]
            elif re.match(r'extern\s*"', token):
                is_cxx = not token.endswith('"C"')
            elif depth > 0 and token != ";":
                self._patterns.setdefault((scope, is_cxx), set()).add(token)

    @property
    def has_cxx_names(self) -> bool:
        return any(is_cxx for _, is_cxx in self._patterns)

    def hides(self, symbol: str, demangled: str) -> bool:
        def rank(scope: str) -> int:
            plain, cxx = (self._patterns.get((scope, each), set()) for each in (False, True))
            return max(_rank(plain, symbol), _rank(cxx, demangled))

        return rank("local") > rank("global")


def _rank(patterns: set[str], name: str) -> int:
    """As in ld, the very name counts for more than a pattern, and `*` for least."""
    if name in patterns or f'"{name}"' in patterns:
        return 3
    wild = (one for one in patterns if one != "*" and one[0] != '"' and {*"*?["} & {*one})
    return 2 if any(fnmatchcase(name, one) for one in wild) else int("*" in patterns)
