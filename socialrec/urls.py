from django.contrib import admin
from django.urls import include, path, register_converter

from socialrec.converters import ApiId, PageId

register_converter(PageId, "id")
register_converter(ApiId, "api_id")
admin.autodiscover()
admin.site.site_header = admin.site.site_title = "socialrec admin"

# Addresses are tried in order, so the lists come first.
PACKAGES = ["recommendations", "socialrec.accounts", "socialrec.jobs", "scoring", "labeling", "socialrec.datasets"]

urlpatterns = [
    *(path("api/v1/", include(f"{package}.api_urls")) for package in PACKAGES),
    *(path("", include(f"{package}.urls")) for package in PACKAGES),
    path("", include("socialrec.api.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "socialrec.api.errors.bad_request"
handler404 = "socialrec.api.errors.not_found"
handler500 = "socialrec.api.errors.server_error"
