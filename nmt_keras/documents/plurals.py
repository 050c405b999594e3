"""A language's plural forms, and which of a message's two sources each is translated from."""

import gettext
import re

from nmt_keras.errors import NmtError

MAX_FORMS = 20  # no language has more than six
_RULE = re.compile(r"nplurals\s*=\s*(\d{1,9})\s*;\s*plural\s*=([^;\n]+)")


def is_stated(rule: str) -> bool:
    """False of a template's `nplurals=INTEGER`."""
    return bool(_RULE.search(rule))


def count_forms(rule: str) -> int:
    """Return the `nplurals` of a rule for which `is_stated` is true."""
    return int(_RULE.findall(rule)[0][0])


def rule_of(language: str) -> str:
    from babel import UnknownLocaleError
    from babel.messages.plurals import get_plural

    from nmt_keras.corpus.languages import normalized

    try:
        return get_plural(normalized(language).replace("-", "_") or "en").plural_forms
    except (ValueError, UnknownLocaleError):  # a model's label need not be a language code
        return get_plural("en").plural_forms


class PluralForms:
    def __init__(self, rule: str, name: str) -> None:
        try:
            ((count, expression),) = _RULE.findall(rule)
            self._count, form_of = int(count), gettext.c2py(expression.strip())
            self._form_of_one = form_of(1)
            self._one_is_shared = any(form_of(number) == self._form_of_one for number in range(2, 200))
            if not 1 <= self._count <= MAX_FORMS:
                raise ValueError(f"nplurals must be from 1 to the limit of {MAX_FORMS}")
        except (ValueError, ArithmeticError, SyntaxError) as error:
            raise NmtError(f"{name}: the header's Plural-Forms cannot be used ({error}). Correct it.") from None

    def sources(self, singular: str, plural: str) -> list[str]:
        # Russian's form for 1 serves 21 too, so "One file" will not do for "%d files".
        lacks_number = any(singular.count(sign) < plural.count(sign) for sign in "%{")
        if self._count == 1 or (self._one_is_shared and lacks_number):
            singular = plural
        return [singular if form == self._form_of_one else plural for form in range(self._count)]
