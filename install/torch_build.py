"""Install the build of PyTorch that fits this machine, ahead of rawiki. Arguments go to pip.

On Linux the usual build brings several GB of CUDA, which is of no use without an NVIDIA GPU.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PIP = [sys.executable, "-m", "pip"]
CONSTRAINTS = Path(__file__).resolve().parent.parent / "constraints.txt"
OLDEST_MACOS = 14
# The driver's own device, and those of WSL and of Jetson boards.
NVIDIA_FILES = ("/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so", "/etc/nv_tegra_release")


def unsupported(system: str, machine: str, macos: str) -> str:
    """Why PyTorch and onnxruntime have no wheels for a machine; "" if they have."""
    if system == "Darwin" and (machine != "arm64" or int(macos.split(".")[0]) < OLDEST_MACOS):
        return (
            f"On a Mac, rawiki needs macOS {OLDEST_MACOS} or newer and a Python for Apple silicon."
            f" This is macOS {macos}, with a Python for {machine}."
        )
    return ""


def has_nvidia() -> bool:
    return any(map(os.path.exists, NVIDIA_FILES)) or shutil.which("nvidia-smi") is not None


def has_own_index() -> bool:
    """By pip's settings files or its environment variables."""
    listed = subprocess.run([*PIP, "config", "list"], capture_output=True, text=True, check=True)
    names = (line.partition("=")[0].rpartition(".")[2] for line in listed.stdout.splitlines())
    return not {"index-url", "extra-index-url", "no-index"}.isdisjoint(names)


def install_cpu_build(index: str, options: list[str]) -> str:
    """Gives what the user should know if it was not installed."""
    if has_own_index():
        return "pip is set to an index of your own, so PyTorch is the build that it offers."
    wanted = ["--no-deps", "--constraint", str(CONSTRAINTS), "--index-url", index, "torch"]
    if subprocess.run([*PIP, "install", "--quiet", "--retries", "1", *options, *wanted]).returncode:
        return f"PyTorch's CPU build is not to be had from {index}. Taking the CUDA build instead."
    return ""


def main() -> None:
    if reason := unsupported(platform.system(), platform.machine(), platform.mac_ver()[0]):
        sys.exit(reason)
    needs_cpu_build = platform.system() == "Linux" and not has_nvidia()
    if needs_cpu_build and (note := install_cpu_build(CPU_INDEX, sys.argv[1:])):
        print(note, file=sys.stderr)


if __name__ == "__main__":
    main()
