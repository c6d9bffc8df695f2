"""Reads a saved e-mail: its subject, sender, date and body, but not its attachments."""

import codecs
import email
import email.policy
from email.message import MIMEPart

from core.documents import Part, Reading
from ingest_jobs.readers import html, markup, omissions, text


def read(data: bytes) -> Reading:
    source = data.removeprefix(codecs.BOM_UTF8).lstrip()
    message = email.message_from_bytes(source, policy=email.policy.default)
    if not (message["from"] or message["subject"]):
        raise ValueError("The file has no message headers.")
    body = message.get_body(("html", "plain"))
    sender = markup.paragraph(f"From: {message['from']}") if message["from"] else ""
    sent = message["date"] and message["date"].datetime
    return Reading(
        (Part(markup.join([sender, _markdown(body) if body else ""])),),
        markup.squeeze(message["subject"] or "") or None,
        sent.date() if sent else None,
        left_out=omissions.counted({"attachment": len(list(message.iter_attachments()))}),
    )


def _markdown(body: MIMEPart) -> str:
    if body.get_content_charset():
        data = body.get_content().encode("utf-8-sig")
    else:
        data = body.get_payload(decode=True)
    reader = html if body.get_content_subtype() == "html" else text
    return markup.join(part.markdown for part in reader.read(data).parts)
