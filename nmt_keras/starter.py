"""The English-French model that comes with the package."""

from pathlib import Path

from nmt_keras.console import say

NAME = "starter"
FOLDER = Path(__file__).parent / "pretrained" / NAME


def located(model: str | Path) -> Path:
    """`starter` names it, unless the user has a folder of that name."""
    return FOLDER if str(model) == NAME and not Path(model).is_dir() else Path(model)


def by_default() -> Path:
    say("No model was named, so the starter model translates, from English to French.")
    return FOLDER
