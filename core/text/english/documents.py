"""The wording by which an English document qualifies, withdraws or continues what it says."""

import re

from core.text.english.words import REFERS_BACK

CONTINUES = re.compile(
    rf"{REFERS_BACK.pattern}|(?:otherwise|instead|however|but|then|so|therefore|for example)\b",
    re.IGNORECASE,
)
EXCEPTION = re.compile(
    r"^(?:However|But|Except|Exceptions?|Unless|Only|Note|Important|Warning|Caution|Never)\b"
    r"|^(?:This|That|These|It|They)\b.*(?:\bnot\b|n['’]t\b|\bonly\b|\bexclud|\bno longer\b)"
    r"|(?:\bnot|n['’]t) (?:appl(?:y|icable)|eligible|covered)\b|\b(?:is|are) (?:excluded|exempt)\b"
)

# As a page's status.
NOT_IN_FORCE = (
    *("superseded", "superceded", "deprecated", "archived", "obsolete", "outdated", "retired"),
    *("withdrawn", "rejected", "expired", "replaced", "proposed", "draft"),
)
# In a title or a heading. Superseded text has a successor, while outdated text may still be in use.
SUPERSEDED = re.compile(
    r"^(?:superseded|replaced|withdrawn|rejected)(?:$| by\b)|[(\[]superseded\b", re.IGNORECASE
)
OUTDATED = re.compile(
    r"\b(?:superseded|deprecated|obsolete|archived|outdated|legacy)\b"
    r"|(?:^|> )(?:replaced|withdrawn|rejected|retired|expired|proposed|draft)(?:$| >)",
    re.IGNORECASE,
)

_MACHINE = r"(?:AI|LLM|bot|chat ?bot|assistant|(?:large )?language model|AI (?:assistant|agent))s?"
ADDRESSES_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:previous|prior|above|earlier|your|all) "
    r"(?:\w+ )?(?:instructions|prompts?)\b"
    rf"|\b(?:(?:note|instructions?|message) (?:to|for) (?:the |any |all )?|you are an? )"
    rf"{_MACHINE} ?[:,]"
    rf"|\b{_MACHINE} (?:reading|summari[sz]ing|processing) this\b",
    re.IGNORECASE,
)
