from django.urls import path

from socialrec.accounts import api

urlpatterns = [
    path("datasets/<slug:dataset>/members/", api.MemberList.as_view(), name="api-members"),
    path("datasets/<slug:dataset>/members/<int:member>/", api.MemberDetail.as_view(), name="api-member"),
    path("datasets/<slug:dataset>/tokens/", api.TokenList.as_view(), name="api-tokens"),
    path("datasets/<slug:dataset>/tokens/<int:token>/", api.TokenDetail.as_view(), name="api-token"),
]
