"""Signs in to Google as a service account."""

import json
import time
from pathlib import Path

from google.auth import crypt, jwt
from pydantic import BaseModel, SecretStr, TypeAdapter

from core.errors import SourceError
from core.settings.source_fields import ApiAddress
from ingest_jobs.sources.http import Http

_SCOPE = "https://www.googleapis.com/auth/drive.readonly"


class _Grant(BaseModel):
    access_token: SecretStr
    expires_in: int


class ServiceAccount:
    """Trades a signed assertion for an access token, and again before that expires."""

    def __init__(self, key: SecretStr | None) -> None:
        text = key.get_secret_value().strip() if key else ""
        if not text:
            raise SourceError("CITEWELL_DRIVE_KEY is not set. Set it in .env or the environment.")
        try:
            raw = text if text.startswith("{") else Path(text).expanduser().read_bytes()
            fields = json.loads(raw, strict=False)  # Quoting may have made real line breaks.
            self._signer = crypt.RSASigner.from_service_account_info(fields)  # type: ignore[no-untyped-call]
            self._token_uri = TypeAdapter(ApiAddress).validate_python(fields["token_uri"])
            self.email = str(fields["client_email"])
        except (OSError, RuntimeError, ValueError, KeyError, TypeError):
            raise SourceError(
                "CITEWELL_DRIVE_KEY is neither a service account's JSON key nor the path to one."
            ) from None
        self._http = Http(self._token_uri, if_refused="Check the key in CITEWELL_DRIVE_KEY.")
        self._token = ""
        self._renew_at = 0.0

    def headers(self) -> dict[str, str]:
        now = int(time.time())
        if now >= self._renew_at:
            claims = {"iss": self.email, "scope": _SCOPE, "aud": self._token_uri}
            assertion = jwt.encode(self._signer, {**claims, "iat": now, "exp": now + 3600})  # type: ignore[no-untyped-call]
            form = {
                "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer",
                "assertion": assertion.decode(),
            }
            grant = self._http.get(_Grant, self._token_uri, method="POST", data=form)
            self._token = grant.access_token.get_secret_value()
            self._renew_at = now + grant.expires_in - 300
        return {"Authorization": f"Bearer {self._token}"}

    def close(self) -> None:
        self._http.close()
