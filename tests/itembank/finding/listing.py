from itembank.admin.pages import list_url
from itembank.models import Item


def listed(client, **query):
    return [item.code for item, _ in client.get(list_url(Item, **query)).context["rows"]]
