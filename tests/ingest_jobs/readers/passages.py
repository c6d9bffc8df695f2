"""Takes a document through its reader and the chunker."""

from ingest_jobs.chunker import chunk
from ingest_jobs.readers import registry


def chunks(source, suffix=".md"):
    data = source.encode() if isinstance(source, str) else source
    return chunk(registry.read(data, suffix), "file", lambda text: True)


def passages(source, suffix=".md"):
    return [(each.section, each.text) for each in chunks(source, suffix)]


def text(source, suffix=".md"):
    return "\n\n".join(each.text for each in chunks(source, suffix))


def links(source, suffix=".md"):
    found = chunks(source, suffix)
    return [(c.text[link.start : link.end], link.address) for c in found for link in c.links]
