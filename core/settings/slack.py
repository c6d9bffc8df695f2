"""Settings of the Slack bot."""

from pydantic import BaseModel


class SlackSettings(BaseModel):
    pass
