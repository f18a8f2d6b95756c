"""A model from its name, and plain words for the ways in which it fails."""

from __future__ import annotations

import os
from typing import Any, cast

import pydantic_ai
from pydantic_ai import exceptions
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class
from pydantic_ai.settings import ModelSettings

from hopline.audit.redaction import redacted
from hopline.core.errors import HoplineError, MissingExtra

# The banner would go to the terminal, and it starts a request for the latest version.
pydantic_ai.BANNER_ENABLED = False

_LOCAL_OLLAMA = "http://localhost:11434/v1"
_OLLAMA_CONTEXT = 4_096
_CHARACTERS_A_TOKEN = 4
_EXTRAS = {
    "anthropic": "anthropic",
    "openai": "openai",
    "openai-chat": "openai",
    "openai-responses": "openai",
    "ollama": "openai",
}
_EXAMPLES = "anthropic:claude-sonnet-5-5, openai:MODEL or ollama:MODEL"
_LONGEST_DETAIL = 300
_CAUSES: tuple[tuple[type[Exception], str], ...] = (
    (exceptions.ModelAuthenticationError, "refused the key"),
    (exceptions.ModelQuotaExceededError, "is out of quota"),
    (exceptions.ModelRateLimitError, "is rate-limited; try again later"),
    (exceptions.ModelNotFoundError, "isn't known to its server"),
    (exceptions.ModelContextWindowExceededError, "ran out of context; lower agent.result_tokens"),
    (exceptions.ModelConnectionError, "can't be reached"),
)


def resolve_model(model: Model | str, base_url: str | None = None) -> Model:
    if isinstance(model, Model):
        return model
    provider, _, name = model.partition(":")
    if not name:
        raise HoplineError(f"'{model}' doesn't name a provider and a model. Write it like {_EXAMPLES}.")
    if provider == "openai" and (base_url or os.environ.get("OPENAI_BASE_URL")):
        # Compatible servers speak Chat Completions, and few speak the Responses API.
        provider = "openai-chat"
    try:
        return infer_model(f"{provider}:{name}", lambda kind: _provider(kind, base_url))
    except ImportError as error:
        if provider in _EXTRAS:
            raise MissingExtra(_EXTRAS[provider], f"The model {model}") from None
        raise HoplineError(f"The model {model} can't be used. {error}") from None
    except (exceptions.UserError, ValueError) as error:
        # The rest of pydantic-ai's advice is about its own classes.
        cause = str(error).partition(" or pass it")[0].rstrip(".")
        raise HoplineError(f"The model {model} can't be used. {cause}.") from None


def _provider(kind: str, base_url: str | None) -> Provider[Any]:
    if kind == "ollama":
        base_url = base_url or os.environ.get("OLLAMA_BASE_URL") or _LOCAL_OLLAMA
    if base_url is None:
        return infer_provider(kind)
    if kind not in _EXTRAS:
        raise HoplineError(f"agent.base_url is for anthropic, openai and ollama models, not {kind}.")
    make: Any = infer_provider_class(kind)
    provider: Provider[Any] = make(base_url=base_url)
    return provider


def settings_for(model: Model) -> ModelSettings | None:
    """Anthropic caches only what it is asked to. Each request repeats the last one, so all of it is worth caching."""
    if model.system != "anthropic":
        return None
    cached = ("anthropic_cache_tool_definitions", "anthropic_cache_instructions", "anthropic_cache_messages")
    chosen = model.settings or {}
    has_chosen = any(name.startswith("anthropic_cache") for name in chosen)
    return None if has_chosen else cast(ModelSettings, dict.fromkeys(cached, True))


def context_warning(model: Model, characters: int, context_tokens: int | None) -> str | None:
    """Ollama drops what doesn't fit and says nothing, so the model may answer without the question."""
    room = context_tokens or (_OLLAMA_CONTEXT if model.system == "ollama" else None)
    if room is None or (tokens := characters // _CHARACTERS_A_TOKEN) <= room:
        return None
    return (
        f"A request of about {tokens:,} tokens didn't fit the model's context of {room:,}, so it may have missed "
        "part of it. Give it more (OLLAMA_CONTEXT_LENGTH, for Ollama), and set agent.context_tokens to match."
    )


def failure(name: str, error: Exception) -> str:
    cause = next((words for kind, words in _CAUSES if isinstance(error, kind)), "failed")
    detail = str(error) or type(error).__name__
    if isinstance(error, exceptions.ModelHTTPError):
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        said = body.get("message") if isinstance(body, dict) else body
        detail = f"HTTP {error.status_code}: {said or 'no reason given'}"
    return f"The model {name} {cause} ({redacted(detail)[:_LONGEST_DETAIL].rstrip('.')})."
