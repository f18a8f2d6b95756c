"""Masks passwords and tokens in text, by the names and shapes that they usually have.

This is the one place that knows them. Sources pass through it on their way into a graph, and so does the audit log.
"""

from __future__ import annotations

import re

HIDDEN = "***"

# `pass` and `pw` count only as the last part of a longer name, as in DB_PASS, so that "tests pass: 4" is left alone.
_NAME = (
    r"(?:pass(?:word|wd|phrase)|pwd|(?<=[_.-])(?:pass|pw|auth|sig|signature)|secret|token|credentials?"
    r"|authorization|(?:api|access|private|secret|account|signing|encryption|master|license)[_ -]?key(?:_base)?)"
)
# In capitals and before `=`, more names are a credential's: DBPASS, STRIPE_KEY, PASSWORD_PROD, API_KEY_2.
_VARIABLE = rf"(?:(?-i:(?<!BY)PASS|_KEY)|{_NAME}(?:_(?:\d+|prod|production|staging|dev|test|old|new))?)"
_PLAIN = r"""[^\s,;&})"']"""
# Punctuation belongs to a value unless it ends it, or starts the next setting as in `Pwd=x;User Id=sa`.
_VALUE = rf"""(?P<secret>"[^"]*"|'[^']*'|(?:{_PLAIN}|[,;&}})](?={_PLAIN})(?![\w ]{{1,40}}[=:]))+)"""
_NOT_A_WORD = r"(?![a-z-]+(?:[\s,.;)]|$))"
# A host with a port or a path. Without one, `user:jane@example.com` would look like a login.
_ADDRESS = r"(?!sha\d+:)(?:[a-z][\w.-]*|\d+(?:\.\d+){3})(?:[/(]|:\d|:[\w-]+/)"

_SHAPES = {
    "a URL's password": r"://[^/\s:@]{0,200}:(?!\d+/)(?P<secret>\S{1,500})@(?!sha\d+:)",
    "a URL's password, percent-encoded": r"(?::|%3A)%2F%2F[\w.~-]{0,200}(?::|%3A)(?P<secret>[^\s&]{1,500})%40",
    "a token in place of a URL's user": r"://(?P<secret>(?=[\w-]{0,200}\d)[\w-]{20,200})@",
    "a password with no scheme": rf"(?<![\w:.@-])[\w.-]{{1,200}}:(?P<secret>[^\s/:@]{{1,500}})@{_ADDRESS}",
    "an Authorization header": rf"\b(?:bearer|(?<=[:=] )basic)\s+{_NOT_A_WORD}(?P<secret>[\w.~+/=-]{{8,}})",
    "a flag": rf"(?<!\S)--?[\w-]{{0,40}}{_NAME}\s+(?!-){_VALUE}",
    "a login after -u": r"(?<!\S)(?:-u|--user)[ =][^\s:]{1,200}:(?P<secret>(?!\d+\b)\S+)",
    "MySQL's -p": r"\bmysql\w*(?: \S+){0,12}? (?-i:-p)(?P<secret>\S+)",
    "an assignment": rf"""{_VARIABLE}["'`]?\s{{0,5}}:?=>?\s{{0,5}}{_VALUE}""",
    "a Dockerfile's ENV": rf"\b(?-i:ENV) \w{{0,80}}?{_VARIABLE} +{_VALUE}",
    "an XML element": rf"{_NAME}>(?P<secret>[^<>]{{1,500}})</",
    "a named value": rf"""{_NAME}["'`]?\s{{0,5}}(?::(?!=)|\sis\s)\s{{0,5}}{_NOT_A_WORD}{_VALUE}""",
    "a vendor's token": r"\b(?P<secret>(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|npm_|hl_)[\w-]{16,})",
    "a Google or PyPI key": r"\b(?P<secret>(?-i:AIza|pypi-AgE)[\w-]{20,})",
    "a Slack webhook": r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})",
    "an AWS key": r"\b(?P<secret>(?-i:A[KS]IA[0-9A-Z]{16}))\b",
    "a JSON Web Token": r"\b(?P<secret>(?-i:eyJ)[\w-]{8,}\.[\w.-]+)",
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>[^-]+)",
}
_PATTERNS = [re.compile(shape, re.IGNORECASE) for shape in _SHAPES.values()]
_WORD_AFTER_A_NAME = re.compile(
    rf"""{_NAME}["'`]?\s{{0,5}}(?::(?!=)|\sis\s)\s{{0,5}}{_VALUE}""", re.IGNORECASE
)
_SECRET_NAME = re.compile(rf"{_NAME}$", re.IGNORECASE)

SIGNS = (
    r"(?i)@|%40|pass|pw|secret|token|credential|auth|key|sig|bearer|basic|-u"
    r"|sk[-_]|gh._|github_|glpat|xox|npm_|hl_|a[ks]ia|eyj|aiza|pypi-age|slack|mysql"
)
"""Every shape holds one of these, so text with none needs no closer look. Arrow can read this pattern too."""
_SIGNS = re.compile(SIGNS)


def masked(text: str, *, eager: bool = False) -> str:
    """The text with `***` in place of each credential.

    In "fix token: refresh sooner" a plain word follows the name, and is kept. `eager` masks that too.
    """
    if not _SIGNS.search(text):
        return text
    for pattern in (*_PATTERNS, _WORD_AFTER_A_NAME) if eager else _PATTERNS:
        text = pattern.sub(_without_secret, text)
    return text


def is_secret_name(name: str) -> bool:
    """Whether a key such as `apiKey` or `DB_PASS` says that its value is a credential."""
    return bool(_SECRET_NAME.search(name))


def _without_secret(found: re.Match[str]) -> str:
    text = found.string
    return text[found.start() : found.start("secret")] + HIDDEN + text[found.end("secret") : found.end()]
