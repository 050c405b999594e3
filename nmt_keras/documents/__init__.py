"""Translating files: plain text, SRT and WebVTT subtitles, and gettext catalogues."""

from nmt_keras.documents.files import translate_file

__all__ = ["translate_file"]
