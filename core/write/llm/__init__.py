"""The writer, rewriter and embeddings that call an OpenAI-compatible server."""
