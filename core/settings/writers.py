"""Settings of the generating writers and the claim check."""

from pydantic import BaseModel


class WriterSettings(BaseModel):
    pass
