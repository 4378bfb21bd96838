from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from itembank.api.registry import ROUTE_MODULES
from itembank.api.views import no_such_route

urlpatterns = [
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(), name="api_docs"),
    *(path(prefix, include(module)) for prefix, module in ROUTE_MODULES),
    re_path("^api/", no_such_route),
]
