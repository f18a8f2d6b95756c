"""Every state in which `kill -9` could leave a folder, without starting a process for each."""

import shutil
import sys
from types import BuiltinFunctionType

_MODULES_THAT_WRITE = ("posix", "nt", "io", "_io", "sqlite3", "_sqlite3")


def crash_states(folder, work, copies):
    """Runs `work`, and copies the folder whenever a call to the file system or to SQLite has changed it.

    A kill leaves the files just as they are at that moment. Returns the copies, which are made under `copies`.
    """
    states, last = [], _listing(folder)

    def look(frame, event, function):
        nonlocal last
        if event == "c_return" and _may_write(function) and (now := _listing(folder)) != last:
            last = now
            states.append(shutil.copytree(folder, copies / str(len(states))))

    sys.setprofile(look)
    try:
        work()
    finally:
        sys.setprofile(None)
    return states


def _may_write(function):
    if not isinstance(function, BuiltinFunctionType) or function.__name__ in ("fspath", "stat", "lstat"):
        return False
    return (function.__module__ or type(function.__self__).__module__) in _MODULES_THAT_WRITE


def _listing(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in files}


def files_in(tenant_folder):
    """What a tenant's folder holds, with the random names of the index's files left out."""
    paths = (path for path in tenant_folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return sorted(f"*{path.suffix}" if path.parent.name == "index" else path.name for path in paths)


TIDY = ["*.delta", "*.index", "store.sqlite"]
