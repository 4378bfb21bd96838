"""The editor's place in the site."""

from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_menu, register_page
from itembank.models import Bank, Item
from itembank.writing import pages, replies

register_page("write/", pages.choose_bank, "write_item")
register_page("banks/<slug:code>/items/new/", pages.new_item, "new_item")
register_page("banks/<slug:code>/items/find/", replies.find_items, "find_items")
register_page("banks/<slug:code>/passages/find/", replies.find_passages, "find_passages")
register_page("banks/<slug:code>/images/", replies.upload_image, "upload_image")
register_page("items/<int:pk>/edit/", pages.edit_item, "edit_item")
register_page("items/<int:pk>/save/", replies.save, "save_item")
register_page("items/<int:pk>/try/", replies.try_answer, "try_item")
register_page("items/<int:pk>/similar/", replies.similar, "similar_items")
register_page("items/<int:pk>/clone/", pages.clone, "clone_item")
register_page("items/<int:pk>/discard/", pages.discard, "discard_draft")
register_page("items/<int:pk>/images/<str:name>", pages.item_image, "item_image")

register_button(Item, pages.item_buttons, everyone=True)
register_button(Bank, pages.bank_buttons)
register_menu("Work", "Write an item", "write_item", "edit_square", Permission.WRITE_ITEMS)
