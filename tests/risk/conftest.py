import pytest

from tests.support.repositories import GitRepository

SHOP = {
    "compose.yaml": """
        x-logging: &logging {driver: local}
        services:
          web:
            build: src/web
            labels: {tier: "1"}
            environment:
              CART_URL: http://cart:8080
          cart:
            build: src/cart
            labels: {tier: "2"}
            depends_on:
              - redis
          redis:
            image: redis:7
            logging: *logging
          reports:
            build: src/reports
            labels: {tier: "3"}
    """,
    "CODEOWNERS": "/src/web/ @shop/web-team\n/src/cart/ @shop/cart-team\n",
    "README.md": "A fictional shop.\n",
    **{f"src/{name}/Dockerfile": "FROM scratch\n" for name in ("web", "cart", "reports")},
    **{f"src/{name}/main.go": "package main\n" for name in ("web", "cart", "reports")},
}


@pytest.fixture
def shop(tmp_path):
    """web needs cart, which needs redis, and reports stands alone. The branch `change` is checked out."""
    repository = GitRepository(tmp_path / "shop", SHOP)
    repository.git("switch", "--create", "change")
    return repository
