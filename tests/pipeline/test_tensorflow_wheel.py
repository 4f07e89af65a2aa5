"""The tensorflow recipe's wheel settings, patch, bundle and smoke script, on a real TensorFlow."""

import pytest

from tests.support.tensorflow import (
    RAGGED_FAULT,
    RAGGED_PATCH,
    bundled_wheels,
    install_offline,
    packaged_wheel,
    smoke_under_wine,
    train_under_wine,
    write_wheel_recipe,
)
from woa.patching.apply import apply_patch
from woa.recipes.load import load_recipe
from woa.system.files import remove
from woa.wheels.fix import fix_wheel


@pytest.mark.slow
@pytest.mark.long
def test_it_installs_from_a_bundle_and_passes_the_smoke_script_once_patched(tmp_path):
    recipe, site = load_recipe("tensorflow"), tmp_path / "site"
    fixed = fix_wheel(
        packaged_wheel(tmp_path, patched=False),
        tmp_path / "fixed",
        drop=recipe.wheel.drop,
        require=recipe.wheel.require,
        optional_imports=recipe.wheel.optional_imports,
    )
    write_wheel_recipe(tmp_path)
    wheels = bundled_wheels(tmp_path, tmp_path / "kit")

    install_offline(site, wheels, fixed.path, *recipe.test.requirements)

    installed = {folder.name.partition("-")[0] for folder in site.glob("*.dist-info")}
    assert {"tensorflow_cpu", "keras", "numpy", "protobuf", "portpicker"} < installed
    assert installed.isdisjoint(name.replace("-", "_") for name in recipe.wheel.drop)
    # To come so far, it has been imported without tensorboard.
    failed = smoke_under_wine(site, code=1).err
    assert "check_ragged_tensors" in failed and RAGGED_FAULT in failed

    apply_patch(RAGGED_PATCH, site)
    install_offline(site, wheels, "--no-deps", *recipe.python.optional)

    said = train_under_wine(site)
    assert "tf.summary.scalar" in said and "TensorFlow 2.8.0 on AMD64: accuracy" in said
    remove(tmp_path)
