"""Real git repositories, built by the tests."""

import os
import subprocess

from tests.support.reading import write


class GitRepository:
    """It starts with these files committed on `main`."""

    def __init__(self, folder, files):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")
        self.commit(files)

    def git(self, *arguments):
        who = ["-c", "user.name=Pat Example", "-c", "user.email=pat@example.com"]
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["git", *who, *map(str, arguments)],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        write(self.folder, files)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def commit(self, files=None):
        """Commits these files with all that has changed, and gives the hash."""
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "A change")
        return self.git("rev-parse", "HEAD")
