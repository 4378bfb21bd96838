"""Finding items by their words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from itembank.errors import Refusal
from itembank.finding.index import TABLE
from itembank.models import Item

LONGEST_SEARCH = 300
_TERM = re.compile(r'(-?)(?:["“]([^"”]*)["”]?|(\S+))')
_TELLING_WORDS = 10
_SHORTEST_TELLING_WORD = 4


@dataclass(frozen=True)
class Phrase:
    """Words in a row. If it is `open_ended`, the last need only begin a word."""

    words: Sequence[str]
    open_ended: bool = False

    def __str__(self) -> str:
        """In the database's query language. Words are letters and digits alone, so none needs escaping."""
        if connection.vendor == "sqlite":
            return f'"{" ".join(self.words)}"{"*" * self.open_ended}'
        return f"({' <-> '.join(self.words)}{':*' * self.open_ended})"


def words_of(text: str) -> list[str]:
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return re.findall(r"[^\W_]+", unaccented)


def search(items: QuerySet[Item], typed: str) -> QuerySet[Item]:
    """The items whose code contains what was typed, or that have all its words, "phrases" and beginnings*.

    A term after a minus sign must be absent.
    """
    if len(typed) > LONGEST_SEARCH:
        raise Refusal(f"A search is limited to {LONGEST_SEARCH} characters.")
    wanted: list[Phrase] = []
    unwanted: list[Phrase] = []
    for minus, quoted, bare in _TERM.findall(typed):
        if words := words_of(quoted or bare):
            (unwanted if minus else wanted).append(Phrase(words, bare.endswith("*")))
    by_words = Q(pk__in=_matching(_all(wanted))) if wanted else Q()
    if unwanted:
        by_words &= ~Q(pk__in=_matching(_any(unwanted)))
    return items.filter(Q(code__icontains=typed) | by_words)


def sharing_words(items: QuerySet[Item], text: str, limit: int = 50) -> list[int]:
    """The ids of the items whose stems and options have most of the text's longest words, best first."""
    distinct = dict.fromkeys(word for word in words_of(text.lower()) if len(word) >= _SHORTEST_TELLING_WORD)
    telling = [Phrase([word]) for word in sorted(distinct, key=len, reverse=True)[:_TELLING_WORDS]]
    if not telling or items.query.is_empty():
        return []
    # Asking for two words at once leaves far fewer items to rank than asking for any one.
    query = _any([_all(pair) for pair in combinations(telling, 2)] or telling)
    among, parameters = items.order_by().values("pk").query.sql_with_params()
    if connection.vendor == "sqlite":
        # The plus sign stops SQLite from running the search once for each id.
        found = f"{_found()} AND +rowid IN ({among}) ORDER BY bm25({TABLE}, 1, 0)"
        values = [query, *parameters]
    else:
        found = (
            f"{_found()} AND rowid IN ({among}) ORDER BY ts_rank('{{0,0,0,1}}', words, to_tsquery('{TABLE}', %s)) DESC"
        )
        values = [query, *parameters, _any(telling)]
    with connection.cursor() as cursor:
        cursor.execute(f"{found} LIMIT %s", [*values, limit])
        return [pk for (pk,) in cursor.fetchall()]


def _all(terms: Sequence[object]) -> str:
    return f"({(' AND ' if connection.vendor == 'sqlite' else ' & ').join(map(str, terms))})"


def _any(terms: Sequence[object]) -> str:
    return f"({(' OR ' if connection.vendor == 'sqlite' else ' | ').join(map(str, terms))})"


def _found() -> str:
    condition = f"{TABLE} MATCH %s" if connection.vendor == "sqlite" else f"words @@ to_tsquery('{TABLE}', %s)"
    return f"SELECT rowid FROM {TABLE} WHERE {condition}"


def _matching(query: str) -> RawSQL:
    return RawSQL(_found(), [query])
