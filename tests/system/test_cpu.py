import subprocess
from pathlib import PurePosixPath

import pytest

from woa.recipes.templates import fill
from woa.system.cpu import cpu_features, features_in


@pytest.mark.parametrize(
    ("listing", "features"),
    [
        ("flags\t\t: fpu avx f16c avx2 avx512f\n", {"avx", "avx2"}),
        ("model name\t: avx\nflags\t\t: sse2 avx_vnni\n", set()),
        ("machdep.cpu.features: SSE4.2 AVX1.0 RDRAND\n", {"avx"}),
        ("machdep.cpu.features: AVX1.0\nmachdep.cpu.leaf7_features: BMI1 AVX2\n", {"avx", "avx2"}),
    ],
)
def test_each_systems_listing(listing, features):
    assert features_in(listing) == features


@pytest.mark.slow
def test_the_compiler_finds_the_same_on_this_processor():
    words = ["clang-19", "-march=native", "-dM", "-E", "-xc", "/dev/null"]
    macros = subprocess.check_output(words, text=True)
    assert cpu_features() == {name for name in ("avx", "avx2") if f"__{name.upper()}__" in macros}


def test_placeholders_choose_by_the_processor_and_quote_for_sh():
    values = {"avx": lambda: "avx", "avx2": lambda: "", "cuda": PurePosixPath("/a b")}
    assert fill("{avx?/arch:AVX} {avx2?yes|no} {avx2?yes}.", values) == "/arch:AVX no ."
    assert fill("X={cuda:sh}/lib ${y?unset}", values) == "X='/a b/lib' ${y?unset}"
