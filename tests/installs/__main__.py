"""``make installs``: install the last commit as strangers would, and use it with no network.

Arguments are ``wheel``, ``git`` and ``binder``; by default, all. Each may name a Python, as in
``git=python3.13``. The installing needs the network, and the using is done without one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
OFFLINE = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def from_a_wheel(pip, clone):
    run(*pip, "wheel", "--no-deps", "--wheel-dir", clone / "dist", clone)
    run(*pip, "install", *clone.glob("dist/*.whl"))
    shutil.rmtree(clone)


def from_git(pip, clone):
    run(*pip, "install", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)


def as_binder_does(pip, clone):
    """The steps of the image that repo2docker would build, with the clone as the user's home."""
    checker = clone.parent / "repo2docker"
    run(sys.executable, "-m", "venv", checker)
    run(checker / "bin/pip", "install", "--quiet", "jupyter-repo2docker")
    recipe = subprocess.check_output(
        [checker / "bin/repo2docker", "--no-build", clone], stderr=subprocess.STDOUT, text=True
    )
    for step in ("binder/requirements.txt", "binder/postBuild", "binder/start", "python=3.11"):
        assert step in recipe, f"repo2docker would not use {step}"
    run(*pip, "install", "--requirement", clone / "binder/requirements.txt")
    path = f"{pip[0].parent}{os.pathsep}{os.environ['PATH']}"
    quiet = {"PIP_QUIET": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    run("binder/postBuild", cwd=clone, env=os.environ | quiet | {"HOME": str(clone), "PATH": path})
    run(*pip, "check")


WAYS = {"wheel": from_a_wheel, "git": from_git, "binder": as_binder_does}

if __name__ == "__main__":
    is_cut_off = shutil.which("unshare") and not subprocess.call([*OFFLINE, "true"])
    for argument in sys.argv[1:] or WAYS:
        way, _, python = argument.partition("=")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            run("git", "clone", "--quiet", ROOT, folder / "clone")
            run(python or sys.executable, "-m", "venv", folder / "venv")
            pip = [
                folder / "venv/bin/python",
                "-m",
                "pip",
                "--quiet",
                "--disable-pip-version-check",
            ]
            WAYS[way](pip, folder / "clone")
            use = [sys.executable, "-m", "tests.installs.using", way, folder]
            run(*(OFFLINE if is_cut_off else []), *use, cwd=ROOT)
            version = subprocess.check_output([pip[0], "--version"], text=True).strip()
        network = "with no network" if is_cut_off else "(the network could not be cut off here)"
        print(f"{way}, {version}: works {network}", flush=True)
