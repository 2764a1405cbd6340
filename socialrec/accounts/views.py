"""The pages of one's own account."""

from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin


class PasswordChange(SuccessMessageMixin, PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"
    success_message = "Your password is changed."
