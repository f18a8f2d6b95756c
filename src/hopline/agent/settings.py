"""The `agent` section of the configuration."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from hopline.tools.model_text import DEFAULT_TOKENS


class AgentSettings(BaseModel):
    """The budgets for one question, and where the model is."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    steps: int = Field(8, ge=1, le=100)
    """The most tool calls for one question."""
    tokens: int = Field(200_000, ge=1)
    """The most tokens of input and output, summed over a question's requests."""
    seconds: float = Field(120, gt=0, allow_inf_nan=False)
    """The longest that one question may take."""
    result_tokens: int = Field(DEFAULT_TOKENS, ge=100)
    """How much of one result the model is shown."""
    base_url: str | None = Field(None, pattern=r"^https?://")
    """The server for an `anthropic:`, `openai:` or `ollama:` model, in place of the usual one."""
    judge: Any = None
    """A model, or its name, that reads each reply that has passed the check. None is no judge."""
    context_tokens: int | None = Field(None, ge=1)
    """How much the model can read at once. Ollama's default, 4,096, is assumed for its models."""

    @field_validator("judge")
    @classmethod
    def _is_a_model(cls, judge: Any) -> Any:
        if judge is not None and not (
            ":" in judge if isinstance(judge, str) else hasattr(judge, "model_name")
        ):
            raise ValueError("must name a provider and a model, such as anthropic:claude-sonnet-5-5")
        return judge
