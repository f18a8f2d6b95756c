"""The comment for a pull request."""

import json
import re
from html import unescape

from markdown_it import MarkdownIt

from hopline.risk.flowchart import MOST_DRAWN
from tests.support.command import hopline
from tests.support.repositories import GitRepository


def comment_on(repository, *more, status=0):
    return hopline(
        "risk", "--base", "main", "-g", repository.folder, "--format", "markdown", *more, status=status
    ).stdout


def test_it_has_the_services_the_edges_the_rules_and_a_drawing(shop):
    shop.edit("compose.yaml", "      - redis\n", "      - redis\n      - reports\n")
    shop.write({"notes.txt": "New.\n"})
    text = comment_on(shop, "--fail-on", "critical", status=3)
    assert text.startswith("### This change puts 2 services at risk\n")
    assert "**Fails (critical):** A critical service is at risk: `web`." in text
    assert "| `web` | needs `cart` (inferred) | `1` **critical** | `web-team` |" in text
    assert "- `cart` → `reports` at `compose.yaml:13`" in text
    assert 'n0["cart"]\n  n1["web"]\n  n1 -.-> n0\n' in text
    assert "1 changed file belongs to no service" in text


def test_a_large_radius_stays_short_and_counts_all_that_it_leaves_out(tmp_path):
    services = {"s0": {"image": "db"}}
    services |= {f"s{n}": {"image": f"app{n}", "depends_on": [f"s{(n - 1) // 5}"]} for n in range(1, 300)}
    services["s299"]["labels"] = {"tier": "1"}
    repository = GitRepository(tmp_path, {"compose.yaml": json.dumps({"services": services}, indent=1)})
    repository.edit("compose.yaml", '"db"', '"db:2"')
    text = comment_on(repository)
    drawn = re.findall(r'^  n\d+\["(s\d+)"\]$', text, re.MULTILINE)
    counted = sum(map(int, re.findall(r'\(\["(\d+) more"\]\)', text)))
    assert (len(drawn), len(drawn) + counted) == (MOST_DRAWN, 300)
    assert {"s299", "s59", "s11", "s2"} <= set(drawn)
    assert len(text) < 4_000


def test_names_stay_text(tmp_path):
    name = '<img src=x>|`[a](http://example.com)` "*b*"\n```\n@all'
    services = {"db": {"image": "db"}, name: {"image": "app", "depends_on": ["db"]}}
    repository = GitRepository(tmp_path, {"compose.yaml": json.dumps({"services": services})})
    repository.edit("compose.yaml", '"image": "db"', '"image": "db:2"')
    repository.write({"<b>#1_.md": "New.\n"})
    html = (
        MarkdownIt("commonmark")
        .enable("table")
        .render(comment_on(repository, "--fail-on", "unowned", status=3))
    )
    ours = {"h3", "ul", "li", "strong", "p", "table", "thead", "tbody", "tr", "th", "td", "code", "pre"}
    assert set(re.findall(r"<(\w+)", html)) == ours | {"sub", "details", "summary"}
    assert f"<td><code>{name.replace(chr(10), ' ')}</code></td>" in unescape(html)
    assert html.count("<pre>") == 1
