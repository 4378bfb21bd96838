from itembank.exchange.grids import Source
from itembank.exchange.tables import read_table
from itembank.models import ItemRole


def read_pool(source: Source) -> dict[str, str]:
    """Each item's role, from a table with a column `item`. Items whose `status` is `pretest` are not scored."""
    table = read_table(source, required=["item"])
    rows = table.keyed("item")
    table.check()
    return {
        code: ItemRole.PRETEST if row["status"].lower() == ItemRole.PRETEST else ItemRole.SCORED
        for code, row in rows.items()
    }
