"""What a row's `status` can say, in the SavedModel and everywhere else."""

from nmt_keras.text.rules import MAX_TEXT_BYTES

OK = "ok"
STOPPED = "stopped at the output limit"  # there is a translation, but its end may be missing
TOO_LONG = f"over the limit of {MAX_TEXT_BYTES:,} bytes"
NOT_UTF8 = "not UTF-8"


def input_status(text: str) -> str:
    try:
        return TOO_LONG if len(text.encode()) > MAX_TEXT_BYTES else OK
    except UnicodeEncodeError:
        return NOT_UTF8
