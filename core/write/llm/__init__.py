"""The writer and the rewriter that use a language model."""
