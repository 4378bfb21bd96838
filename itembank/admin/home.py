from django.http import HttpRequest, HttpResponse

from itembank.admin.pages import render_page


def home(request: HttpRequest) -> HttpResponse:
    return render_page(request, "Home")
