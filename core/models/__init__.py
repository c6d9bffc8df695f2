"""The local models, compiled to int8."""
