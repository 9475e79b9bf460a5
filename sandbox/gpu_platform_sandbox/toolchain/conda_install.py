"""A script: conda_install.py PREFIX DOWNLOADS SPEC..."""

import asyncio
import os
import sys
from pathlib import Path


async def install(prefix: Path, downloads: Path, specs: list[str]) -> None:
    try:
        import rattler
    except ImportError:
        sys.exit("the sandbox extra is missing: pip install 'py-rattler>=0.30,<0.31'")
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
