"""The `agent` section of the configuration."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field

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
