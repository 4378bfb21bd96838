from django.urls import include, path
from django.views.generic import RedirectView

from itembank.admin.urls import site_urls

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("itembank.accounts.urls")),
    path("", include("itembank.api.urls")),
    path("admin/", site_urls),
]
