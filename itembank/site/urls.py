from django.urls import path
from django.views.generic import RedirectView

from itembank.admin.urls import site_urls

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site_urls),
]
