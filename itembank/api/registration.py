from itembank.admin.extensions import register_button, register_page
from itembank.api import token_pages
from itembank.models import Bank

register_page("banks/<slug:code>/tokens/", token_pages.token_list, "tokens")
register_page("banks/<slug:code>/tokens/new/", token_pages.create, "create_token")
register_page("banks/<slug:code>/tokens/revoke/", token_pages.revoke, "revoke_token")
register_button(Bank, token_pages.bank_buttons)
