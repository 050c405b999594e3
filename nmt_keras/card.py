"""The model card: data, settings and scores."""

import json
from collections.abc import Mapping

import msgspec

from nmt_keras.config import SearchSettings, Section, flattened
from nmt_keras.folder import ModelConfig


def model_card(config: ModelConfig, settings: Mapping[str, Section], facts: dict[str, str]) -> str:
    """Markdown. What came from the user is in an indented block, where it stays text."""
    facts = {"Translates": f"{config.source} to {config.target}"} | facts
    return "\n".join(
        [
            "# A translation model\n",
            "Made with nmt-keras. The terms of its training data may limit what you can do with it.\n",
            *(f"    {name}: {' '.join(fact.split())}" for name, fact in facts.items()),
            "\n## Settings\n",
            _listed({**settings, "search": config.search}),  # a run that falls back has other limits than it began with
        ]
    )


def exported_card(card: str, search: SearchSettings) -> str:
    return f"{card}\n## Search in this export\n\n{_listed({'search': search})}"


def _listed(settings: Mapping[str, Section]) -> str:
    return "".join(
        f"    {key} = {json.dumps(value)}\n" for key, value in flattened(msgspec.to_builtins(settings)).items()
    )
