from django.contrib.auth import views as auth
from django.urls import path

from socialrec.accounts import views

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("account/password/", views.PasswordChange.as_view(), name="password_change"),
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<int:token>/revoke/", views.revoke_own_token, name="own-token-revoke"),
    path("datasets/<slug:dataset>/members/", views.members, name="members"),
    path("datasets/<slug:dataset>/members/<int:member>/remove/", views.remove, name="member-remove"),
    path("datasets/<slug:dataset>/members/<int:member>/password/", views.member_password, name="member-password"),
    path("datasets/<slug:dataset>/tokens/<int:token>/revoke/", views.revoke_token, name="token-revoke"),
]
