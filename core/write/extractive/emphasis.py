"""Choose the words of a quote that are shown in bold."""

from core.calibration import Cutoffs
from core.question.query import Form, Query
from core.search.candidates import ScoredUnit
from core.text.facts import quantities
from core.text.words import share_found


def emphasis(query: Query, best: ScoredUnit, cutoffs: Cutoffs) -> tuple[int, int] | None:
    """A slice of the unit. Bold on the wrong words misleads, so in doubt there is none."""
    unit, span = best.unit, best.span
    if best.probability < cutoffs.bold_unit or query.form is Form.YES_OR_NO:
        return None
    if best.row:
        return best.row.cell if best.row.is_header_whole else None
    if (
        not (span and span.margin >= cutoffs.bold_margin and query.form.is_short)
        or unit.kind == "code"
    ):
        return None
    text, start, end = unit.text, span.start - unit.start, span.end - unit.start
    while start and text[start - 1].isalnum():
        start -= 1
    while end < len(text) and text[end].isalnum():
        end += 1
    if share_found(text[start:end], query.text) == 1:
        return None
    if query.form is Form.AMOUNT and not _is_only_amount_of_its_unit(text[start:end], text):
        return None
    return start, end


def _is_only_amount_of_its_unit(words: str, sentence: str) -> bool:
    """Of "45 days for staff and 14 days for interns", the reader often takes the wrong one."""
    chosen = quantities(words)
    units = {quantity.unit for quantity in chosen}
    return bool(chosen) and len(chosen) >= sum(q.unit in units for q in quantities(sentence))
