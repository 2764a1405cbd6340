from django.urls import URLPattern, URLResolver, include, path

from recommendations import api
from recommendations.lists import LISTS
from recommendations.urls import PARTS

urlpatterns: list[URLPattern | URLResolver] = []
for task, (name, _) in LISTS.items():
    one, many = api.list_views(task)
    urlpatterns += [
        path(f"datasets/<slug:dataset>/users/<api_id:person>/{name}/", one, name=f"api-{name}"),
        path(f"datasets/<slug:dataset>/lists/{name}/", many, name=f"api-many-{name}"),
    ]
urlpatterns += [path("", include(f"recommendations.{part}.api_urls")) for part in PARTS]
