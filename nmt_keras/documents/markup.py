"""The tags and overrides in subtitle text."""

import re

TAG = r"</?[A-Za-z][^<>]*>|<\d+:[\d:.]+>|\{\\[^{}]*\}"
_TAGS = re.compile(f"({TAG})")


def split_tags(text: str) -> list[str]:
    """Text at the even places and tags at the odd ones."""
    return _TAGS.split(text)


def tags(text: str) -> list[str]:
    return _TAGS.findall(text)


def visible(text: str) -> str:
    return _TAGS.sub("", text)
