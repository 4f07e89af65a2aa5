"""Which vector instructions this machine's processor has, and its system lets programs use."""

import re
import sys
from pathlib import Path

from woa.system.process import Command, run

FEATURES = ("avx", "avx2")


def cpu_features() -> set[str]:
    """Those of FEATURES that are sure to be there."""
    if sys.platform == "win32":
        import ctypes

        # PF_AVX_INSTRUCTIONS_AVAILABLE and the next. A Windows that predates them answers no.
        present = ctypes.WinDLL("kernel32").IsProcessorFeaturePresent
        return {name for name, code in zip(FEATURES, (39, 40), strict=True) if present(code)}
    if sys.platform == "darwin":
        query = Command(["/usr/sbin/sysctl", "machdep.cpu"])
        return features_in(run(query, capture=True, check=False, timeout=30).text)
    listing = Path("/proc/cpuinfo")
    return features_in(listing.read_text("latin-1")) if listing.is_file() else set()


def features_in(listing: str) -> set[str]:
    """The features in the system's list. Linux writes avx, and macOS AVX1.0."""
    lines = re.findall(r"^(?:flags|machdep\.cpu\.\w*features)\s*:(.*)", listing, re.MULTILINE)
    words = {word.removesuffix("1.0") for line in lines for word in line.lower().split()}
    return words.intersection(FEATURES)
