from itembank.exchange.grids import Source
from itembank.exchange.item_tables import read_roles
from itembank.models import ItemRole, ItemStatus, ParameterStatus


def read_pool(source: Source) -> dict[str, str]:
    """Each item's role. An export of items or parameters serves as it is, so their statuses count as scored."""
    roles = read_roles(source, also_scored=[*ItemStatus.values, *ParameterStatus.values])
    return {code: role if role == ItemRole.PRETEST else ItemRole.SCORED for code, role in roles.items()}
