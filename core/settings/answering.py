"""Settings of the cascade and its local models."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from core.calibration import shipped_calibration

_DEFAULTS = shipped_calibration().models


class AnsweringSettings(BaseModel):
    threshold: float = Field(
        0.5, ge=0, le=1, description="The least support with which an answer is delivered."
    )
    first_rung_only: bool = Field(
        False, description="Answer with the small models alone, as a host of 1 GB must."
    )
    embedding_model: str = Field(
        _DEFAULTS.embedding_model,
        description="Embeds passages: a Hugging Face name or a folder. A change re-embeds them.",
    )
    sentence_model: str = Field(
        _DEFAULTS.sentence_model, description="Compares words and sentences, as an embedder."
    )
    reranker_model: str = Field(_DEFAULTS.reranker_model, description="Orders passages.")
    reader_model: str = Field(
        _DEFAULTS.reader_model, description="Finds the answer's words in a passage."
    )
    judge_model: str = Field(
        _DEFAULTS.judge_model, description="A Flan-T5 model that says whether a passage answers."
    )
    entailment_model: str = Field(_DEFAULTS.entailment_model, description="Checks written claims.")
    calibration_file: Path | None = Field(
        None,
        description="What `citewell calibrate` writes. Unset: `calibration.json` in the home.",
    )
    device: Literal["cpu", "cuda", "mps"] = Field(
        "cpu", description="`cpu` runs the models compiled to int8; the others run them in torch."
    )
