"""What was measured, and on what. Nothing here names a host or a path."""

import os
import platform
import re
import subprocess
from datetime import datetime, timezone
from pathlib import Path

from .results import Record

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
UNKNOWN = "unknown"


def describe() -> dict[str, str]:
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    compiler = _find(BUILD / "CMakeCache.txt", r"^CMAKE_C_COMPILER:\w+=(.+)") or "cc"
    scratch = os.environ.get("TMPDIR") or "/tmp"
    return {
        "processor": _find(Path("/proc/cpuinfo"), r"^model name\s*: (.+)") or platform.machine(),
        "cpus": str(len(os.sched_getaffinity(0))),
        "memory": f"{memory_bytes / 2**30:.0f} GiB",
        "virtualised": "yes" if _find(Path("/proc/cpuinfo"), r"\b(hypervisor)\b") else "no",
        "kernel": f"{platform.system()} {platform.release().partition('-')[0]}",
        "compiler": _output(compiler, "--version").partition("\n")[0] or UNKNOWN,
        "filesystem": _output("df", "--output=fstype", scratch).rpartition("\n")[2] or UNKNOWN,
    }


def new_record(quick: bool) -> Record:
    git = ("git", "-C", str(ROOT))
    return Record(
        commit=_output(*git, "rev-parse", "--short=12", "HEAD") or UNKNOWN,
        dirty=bool(_output(*git, "status", "--porcelain")),
        date=datetime.now(timezone.utc).date().isoformat(),
        quick=quick,
    )


def _find(path: Path, pattern: str) -> str:
    match = re.search(pattern, path.read_text(), re.MULTILINE) if path.exists() else None
    return match[1] if match else ""


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""
