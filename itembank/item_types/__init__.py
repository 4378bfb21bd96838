"""The kinds of item. Each reads and scores a response in one place, for imports, analyses and delivery alike."""

from itembank.item_types.arranged import Matching, Ordering
from itembank.item_types.base import ItemType
from itembank.item_types.choice import InlineChoice, MultipleResponse, SingleChoice, TrueFalse
from itembank.item_types.entry import Numeric, ShortText
from itembank.item_types.score_only import ConstructedResponse, ScoreOnly

ITEM_TYPES: dict[str, ItemType] = {
    kind.name: kind
    for kind in (
        ScoreOnly(),
        SingleChoice(),
        MultipleResponse(),
        TrueFalse(),
        Numeric(),
        ShortText(),
        InlineChoice(),
        Ordering(),
        Matching(),
        ConstructedResponse(),
    )
}
