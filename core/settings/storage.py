"""Settings of the database, the index and the sync."""

from pydantic import BaseModel


class StorageSettings(BaseModel):
    pass
