import pytest

from tests.reference import PAGES, current


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_tables_agree_with_the_code(page):
    assert page.read_text("utf-8") == current(page), "run `python -m tests.reference`"
