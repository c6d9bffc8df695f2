"""Settings of the cascade and its local models."""

from typing import Literal

from pydantic import BaseModel, Field


class AnsweringSettings(BaseModel):
    threshold: float = Field(
        0.5, ge=0, le=1, description="The least support with which an answer is delivered."
    )
    embedding_model: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="Embeds passages: a Hugging Face name or a folder. A change re-embeds them.",
    )
    reranker_model: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        description="Orders passages. Relevance is calibrated for the default.",
    )
    reader_model: str = Field(
        "deepset/tinyroberta-squad2",
        description="Finds the answer in a passage. Relevance is calibrated for the default.",
    )
    second_reader_model: str = Field(
        "deepset/roberta-base-squad2",
        description="Reads the chosen quote again. Relevance is calibrated for the default.",
    )
    answerability_model: str = Field(
        "cross-encoder/qnli-electra-base",
        description="Says if a quote holds an answer. Relevance is calibrated for the default.",
    )
    device: Literal["cpu", "cuda", "mps"] = Field(
        "cpu", description="`cpu` runs the models compiled to int8; the others run them in torch."
    )
