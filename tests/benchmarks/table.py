"""The figures that `goals` measured, each beside its goal, as a Markdown table."""

from statistics import median

import numpy as np

_LEVEL = 1.05  # Of the last quarter's memory to the second's; in the first, caches still fill.


def table(figures):
    rows = [row for part, rows in _ROWS.items() if part in figures for row in rows(figures)]
    lines = ["| What | Measured | Goal | Met |", "|---|---|---|---|"]
    verdicts = {True: "yes", False: "**no**", None: ""}
    lines += [f"| {what} | {value} | {goal} | {verdicts[met]} |" for what, value, goal, met in rows]
    scored = [f"- {part}: `{f['quality']}`" for part, f in figures.items() if "quality" in f]
    return "\n".join(lines + ["", "Quality of the same replies:", "", *scored] * bool(scored))


def _limit(what, seconds, limit):
    return what, f"{seconds:.2f} s", f"{limit:g} s", seconds <= limit


def _relative(what, ours, theirs, ratio, other):
    """`theirs` is None when it has not been measured."""
    goal = f"{ratio:.3g} × {other}"
    if theirs is None:
        return what, f"{ours:.3f} s", goal, None
    value = f"{ours:.3f} s, {ours / theirs:.2f} × {theirs:.3f} s"
    return what, value, goal, ours <= ratio * theirs


def _medians(figures, ours, theirs):
    """Our seconds and their median, over the questions that both were asked."""
    mine, other = figures[ours]["seconds"], figures.get(theirs, {}).get("seconds", {})
    if shared := [id for id in mine if id in other]:
        return [mine[id] for id in shared], median(other[id] for id in shared)
    return list(mine.values()), None


def _answers(figures):
    seconds, rival = _medians(figures, "answers", "rival")
    what = f"Median answer, Slack event to posted reply ({len(seconds)} questions)"
    yield _relative(what, median(seconds), rival, 1 / 3, "the rival's median")
    slow = float(np.percentile(seconds, 95))
    yield _relative("95th percentile, refusals included", slow, rival, 1, "the rival's median")
    yield _memory_after("Memory of `serve` after those", figures["answers"])


def _batch(figures):
    seconds, rival = _medians(figures, "batch", "rival")
    what = f"Median answer in `ask --batch` ({len(seconds)} questions)"
    yield _relative(what, median(seconds), rival, 1 / 3, "the rival's median")


def _sync(figures):
    sync, rival = figures["sync"], figures.get("rival", {}).get("index_s")
    what = f"First sync of {sync['documents']:,} documents, start to finish"
    yield _relative(what, sync["seconds"], rival, 1 / 3, "the rival's")
    yield "Documents left unread", len(sync["unread"]), 0, not sync["unread"]


def _first_answer(figures):
    what = "First answer after `serve` starts on an empty home"
    if not (first := figures["first-answer"]):
        yield what, "every question was refused", "30 s", False
        return
    state = "it says that a sync is under way" if first["syncing"] else "the sync had finished"
    yield _limit(f"{what} ({state})", first["seconds"], 30)


def _resync(figures):
    yield _limit("`citewell sync`, nothing changed", figures["resync"]["unchanged_s"], 2)
    yield _limit("`citewell sync`, one page changed", figures["resync"]["changed_s"], 3)


def _during_sync(figures):
    seconds, idle = _medians(figures, "during-sync", "answers")
    what = f"Median answer while a full sync runs ({len(seconds)} questions)"
    if not seconds:
        yield what, "the sync finished first", "2 × idle", None
        return
    yield _relative(what, median(seconds), idle, 2, "idle")
    yield _limit("Slowest acknowledgement meanwhile", figures["during-sync"]["ack_s"], 1)


def _startup(figures):
    yield _limit("`citewell --help`", figures["startup"]["help_s"], 0.3)
    yield _limit("A cold `citewell ask`", figures["startup"]["ask_s"], 3)


def _memory(figures):
    memory = figures["memory"]
    what = f"Peak memory of `serve` over {memory['asked']:,} questions and {memory['syncs']} syncs"
    yield what, f"{memory['peak_mb']:.0f} MB", "1,000 MB", memory["peak_mb"] <= 1000
    quarters = memory["quarters_mb"]
    shown = ", ".join(f"{mb:.0f}" for mb in quarters)
    is_level = quarters[-1] <= _LEVEL * quarters[:2][-1]
    yield "Its median in each quarter of that run", f"{shown} MB", "level", is_level


def _memory_after(what, part):
    return what, f"{part['memory_mb']:.0f} MB", "", None


def _growth(figures):
    one, ten = figures["growth"]["x1"], figures["growth"]["x10"]
    for what, key, unit in (
        ("processor time of a first sync, all but the model", "cpu_s", "s"),
        ("disk", "disk_mb", "MB"),
    ):
        value = f"{ten[key]:.1f} {unit}, {ten[key] / one[key]:.1f} × {one[key]:.1f} {unit}"
        yield f"Ten times the documents: {what}", value, "10 ×", ten[key] <= 10 * one[key]


def _tenfold(figures):
    seconds, single = _medians(figures, "tenfold", "answers")
    what = f"Ten times the documents: median answer ({len(seconds)} questions)"
    yield _relative(what, median(seconds), single, 1.25, "the original")
    yield _memory_after("Ten times the documents: memory of `serve`", figures["tenfold"])


_ROWS = {
    "answers": _answers,
    "batch": _batch,
    "sync": _sync,
    "first-answer": _first_answer,
    "resync": _resync,
    "during-sync": _during_sync,
    "startup": _startup,
    "memory": _memory,
    "tenfold": _tenfold,
    "growth": _growth,
}
