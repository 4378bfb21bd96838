from django.urls import include, path, re_path
from django.views.generic import RedirectView

from itembank.accounts import views

urlpatterns = [
    path("accounts/invitation/<slug:token>/", views.invitation_page, name="accept_invitation"),
    path("accounts/password/reset/", views.reset_password),
    # An address decides who an invitation or a single sign-on reaches, so people cannot change their own.
    re_path(r"^accounts/(?:email|3rdparty)/$", RedirectView.as_view(pattern_name="admin:account")),
    # Django's own pages would skip the lockout and the second factor.
    path("admin/login/", RedirectView.as_view(pattern_name="account_login", query_string=True)),
    path("admin/password_change/", RedirectView.as_view(pattern_name="account_change_password")),
    path("accounts/", include("allauth.urls")),
]
