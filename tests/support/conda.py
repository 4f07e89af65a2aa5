"""Installs conda-forge's packages, with conda's own library."""

import asyncio

_CHANNELS = ["conda-forge"]


def install(prefix, *specs, platform=None, dependencies=True):
    """Fill `prefix` with these packages, for this machine or for a platform such as "win-64"."""
    asyncio.run(_install(prefix, specs, platform, dependencies))


async def _install(prefix, specs, platform, dependencies):
    # Windows CPython runs tests/windows without it.
    import rattler

    subdir = rattler.Subdir(platform) if platform else rattler.Subdir.current()
    subdirs = [subdir, rattler.Subdir("noarch")]
    if not dependencies:
        records = [await _newest(rattler.Gateway(), spec, subdirs) for spec in specs]
    elif subdir.is_windows:
        windows = rattler.GenericVirtualPackage(
            rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
        )
        records = await rattler.solve(_CHANNELS, specs, None, subdirs, virtual_packages=[windows])
    else:
        here = rattler.VirtualPackage.detect()
        records = await rattler.solve(_CHANNELS, specs, None, subdirs, virtual_packages=here)
    await rattler.install(records, prefix, platform=subdir, show_progress=False)


async def _newest(gateway, spec, subdirs):
    answers = await gateway.query(_CHANNELS, subdirs, [spec], recursive=False)
    records = [record for answer in answers for record in answer]
    assert records, f"conda-forge has no {spec} for {subdirs[0]}"
    return max(records, key=lambda record: (record.version, record.build_number))
