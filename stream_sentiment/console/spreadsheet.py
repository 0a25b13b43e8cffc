"""Cells that a spreadsheet shows and does not run."""

import re

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?")


def is_formula(cell: str) -> bool:
    """It starts like one, and is not a plain number."""
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def inert(cell: str) -> str:
    """With an apostrophe in front of a formula."""
    return f"'{cell}" if is_formula(cell) else cell
