import os
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.reading import Read, named, refusal, write


def git(folder, *arguments, who="Ana Silva", day=1):
    identity = {
        "NAME": who,
        "EMAIL": f"{who.split()[0].lower()}@example.com",
        "DATE": f"2025-01-0{day}T12:00:00+02:00",
    }
    environment = {
        f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in identity.items()
    }
    environment |= {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(
        ["git", *arguments], cwd=folder, env=environment, check=True, capture_output=True
    ).stdout


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repository"
    folder.mkdir()
    git(folder, "init")
    for day, (who, paths) in enumerate(
        [
            ("Ana Silva", ["services/cart/a.py", "café/b.py"]),
            ("Bo Li", ["services/cart/a.py"]),
            ("Ana Silva", ["services/cart/c.py"]),
            ("Bo Li", ["README.md", "docs/a.md"]),
        ],
        1,
    ):
        write(folder, dict.fromkeys(paths, f"day {day}"))
        git(folder, "add", ".")
        git(folder, "commit", "-m", f"Change {day}\n\ncommit abcdef0 is undone", who=who, day=day)
    return folder


def worked(found):
    return {(edge[0], edge[2]): edge[3]["commits"] for edge in found.edges if edge[1] == "WORKED_ON"}


WORKED = {
    ("Person:Ana Silva", "Service:cart"): 2,
    ("Person:Ana Silva", "Service:café"): 1,
    ("Person:Bo Li", "Service:cart"): 1,
}


def test_folders_are_services_by_default(repository):
    found = Read([repository], repository)
    assert worked(found) == WORKED
    sha = git(repository, "rev-parse", "HEAD~2").decode().strip()
    at = datetime(2025, 1, 2, 10, tzinfo=UTC)
    assert found.nodes[f"Change:{sha}"] == {
        "name": sha[:8],
        "sha": sha,
        "at": at,
        "author": "Bo Li",
        "summary": "Change 2",
    }
    assert len(found.pairs("TOUCHED")) == 4


@pytest.mark.parametrize("layout", ["--name-only", "--name-status", "--numstat", "--stat"])
def test_a_saved_log_gives_the_same(repository, tmp_path, layout):
    assert worked(named(tmp_path, {"log.txt": git(repository, "log", layout)})) == WORKED


def test_a_log_with_no_files_says_how_to_make_one(repository, tmp_path):
    assert "--name-only" in refusal(tmp_path, {"log.txt": git(repository, "log")})


def test_a_date_out_of_all_range_names_its_line(tmp_path):
    log = f"commit abcdef1\nAuthor: A <a@b>\nDate: Mon Mar 3 09:00:00 {'9' * 30} +0000\n"
    assert "line 3: This date is not understood" in refusal(tmp_path, {"log.txt": log})


def test_the_mapping_wins(repository):
    found = Read(
        [repository], repository, git={"folders": {"services/c*": "basket", "café": None, ".": "shop"}}
    )
    assert {service for _, service in worked(found)} == {"Service:basket", "Service:shop"}


def test_history_is_cut_with_a_warning(repository):
    found = Read([repository], repository, git={"max_commits": 2})
    assert worked(found) == {("Person:Ana Silva", "Service:cart"): 1}
    assert "latest 2 commits" in found.warnings


def test_an_author_is_the_catalogs_user_and_the_rotas(repository):
    user = """
        apiVersion: backstage.io/v1alpha1
        kind: User
        metadata: {name: asilva}
        spec: {profile: {email: ana@example.com}}
    """
    shifts = "".join(
        f"{who},core,2025-01-01T00:00Z,2025-02-01T00:00Z\n" for who in ("ana silva", "bo@example.com")
    )
    write(repository, {"users.yaml": user, "rota.csv": "person,team,from,to\n" + shifts})
    found = Read([repository], repository)
    assert {id_ for id_ in found.nodes if id_.startswith("Person")} == {"Person:asilva", "Person:Bo Li"}
    assert found.nodes["Person:Bo Li"]["name"] == "Bo Li"
    assert found.pairs("ONCALL_FOR") == ["Person:Bo Li>Team:core", "Person:asilva>Team:core"]


def test_the_oldest_commit_of_a_shallow_clone_is_no_change_to_everything(repository, tmp_path):
    git(tmp_path, "clone", "--depth=3", repository.as_uri(), "shallow")
    found = Read([tmp_path / "shallow"], tmp_path)
    assert worked(found) == {("Person:Ana Silva", "Service:cart"): 1}
    assert "shallow clone" in found.warnings
