import pytest

from hopline.core.credentials import masked


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:hunter2@db:5432/shop",
        "git+https://0123456789abcdefhunter2@example.com/a.git",
        "pkg:npm/a@1?repository_url=https%3A%2F%2Fci%3Ahunter2%40example.com",
        "pkg:npm/a@1?download_url=https://example.com/a.tgz?token=hunter2",
        "ci:hunter2@registry.example.com/shop/api:7",
        "root:hunter2@tcp(db:3306)/shop",
        "Set SECRET_KEY=hunter2 for staging",
        "DB_PASS=hunter2",
        "db.pw = 'hunter2 too'",
        "run it with --password hunter2",
        "--api-key=hunter2",
        "curl -u ci:hunter2 example.com",
        "Server=db;User Id=sa;Pwd=hunter2;",
        '{"client_secret": "hunter2"}',
        "password: hunter2",
        "Authorization: Basic hunter2aGk=",
        "DBPASS=hunter2 STRIPE_KEY=hunter2 PASSWORD_PROD=hunter2 API_KEY_2=hunter2",
        "DB_PASS=a,hunter2&hunter2",
        "ENV DB_PASSWORD hunter2",
        "secret_key => 'hunter2'",
        'password := "hunter2"',
        "<password>hunter2</password>",
        "mysql -u root -phunter2 shop",
        "app:hunter2@10.0.0.1:5432",
        "oauth2:hunter2@example.com:team/a.git",
        "pkg:docker/ci:hunter2@registry.example.com/api@7",
        "https://hooks.slack.com/services/T000/B000/hunter2hunter2hunter2",
        "rotate glpat-hunter2hunter2hunter2",
    ],
)
def test_a_credential_is_masked(text):
    assert "hunter" not in masked(text)
    assert masked(masked(text)) == masked(text)


@pytest.mark.parametrize(
    "text",
    [
        "fix token: refresh sooner",
        "Make the tests pass: 4 were red",
        "The password is checked by auth-service",
        "pkg:npm/%40scope/token@4.17.20",
        "pkg:golang/example.com/a@v1.2.0",
        "example/api:7@sha256:0123abcd",
        "oci://example.com:5000/api@sha256:0123abcd",
        "user:jane@example.com",
        "mailto:jane@example.com",
        "TOKEN_URL=http://auth:8080/token PASSWORD_FILE=/run/db BYPASS=1",
        "Sort by sort_key=name",
        "mysql -P3306 shop",
        "Add bearer authentication",
        "docker run -u 1000:1000 api",
        "ssh://git@example.com/a.git",
        "https://example.com:8443/@scope/a",
    ],
)
def test_other_text_is_kept(text):
    assert masked(text) == text


def test_the_next_setting_is_no_part_of_a_password():
    assert masked("Pwd=a;b;User Id=sa") == "Pwd=***;User Id=sa"
    assert masked("db/shop?password=a&ssl=true") == "db/shop?password=***&ssl=true"
