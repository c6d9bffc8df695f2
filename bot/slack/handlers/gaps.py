"""What `/citewell gaps` tells an admin."""

from collections.abc import Iterator
from functools import cache, partial

from bot.root import Citewell
from bot.slack.access.audience import Audience
from bot.slack.delivery.courier import Response
from bot.slack.delivery.requests import Request
from bot.slack.handlers.asking import freshness
from bot.slack.trail import Trail
from bot.slack.views import blocks, messages
from bot.slack.views.blocks import Block, Message, cut, notice, paragraph, run
from core.documents import Passage
from core.insight.gaps import Gap, group, unmet

_DAYS = 30
_SHOWN = 10


def report_gaps(app: Citewell, audience: Audience, request: Request) -> Response:
    user = request.user_id
    if not audience.is_admin(user):
        return Response(notice(messages.ADMINS_ONLY))
    sources = audience.of_person(user)
    records = unmet(Trail(app.database).records(_DAYS))
    public = cache(partial(audience.is_public_to, user))
    shown = [
        record
        for record in records
        if (origin := record.origin)
        and (origin.user_id == user or (origin.was_public and public(origin.place)))
    ]
    # A question made to stand alone may have taken words from the sources searched for it.
    asked = [
        (o.standalone if (o := r.outcome).question.sources <= sources else o.question.text, r)
        for r in shown
    ]
    gaps = group(asked, partial(app.models.embedder.embed, background=True))
    documents = freshness(app)
    title = (messages.GAPS if gaps else messages.NO_GAPS).format(days=_DAYS)
    lines = [paragraph([run(title, bold=True)])]
    for number, gap in enumerate(gaps[:_SHOWN], 1):
        lines.append(paragraph(_runs(number, gap, documents.nearest(gap.questions[0], sources))))
    parts = [blocks.rich_text(lines)]
    if left_out := len(records) - sum(gap.asked for gap in gaps[:_SHOWN]):
        parts.append(blocks.context(messages.MORE_GAPS.format(count=left_out)))
    return Response((Message(title, tuple(parts)),))


def _runs(number: int, gap: Gap, nearest: Passage | None) -> Iterator[Block]:
    first, *others = (cut(" ".join(question.split()), 150) for question in gap.questions[:3])
    yield run(f"\n{number}. {first}", bold=True)
    place = f"Nearest document: {cut(nearest.document, 150)}" if nearest else "No document is near"
    yield run(f"\n{gap.counts} · {place}")
    yield from (run(f"\nAlso asked as: {other}", italic=True) for other in others)
