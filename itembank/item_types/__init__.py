"""The kinds of item. Each reads and scores a response in one place, for imports, analyses and delivery alike."""

from itembank.item_types.base import ItemType
from itembank.item_types.choice import MultipleResponse, SingleChoice
from itembank.item_types.score_only import ScoreOnly

ITEM_TYPES: dict[str, ItemType] = {kind.name: kind for kind in (ScoreOnly(), SingleChoice(), MultipleResponse())}
