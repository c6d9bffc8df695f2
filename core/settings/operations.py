"""Settings of monitoring and logs."""

from typing import Literal

from pydantic import BaseModel, Field


class OperationsSettings(BaseModel):
    monitor_port: int | None = Field(
        None, ge=1, le=65535, description="Where `serve` offers /healthz, /readyz and /metrics."
    )
    monitor_host: str = Field(
        "127.0.0.1",
        description="That port's address. `0.0.0.0` opens it to the network, with no password.",
    )
    log_format: Literal["text", "json"] | None = Field(
        None, description="The log of `serve`. Unset: `text` on a terminal, else `json`."
    )
