"""The pages of one's own account, and those on which a manager runs a dataset."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from socialrec.accounts.access import DatasetRequest, Role, dataset_page
from socialrec.accounts.forms import MemberForm, TokenForm
from socialrec.accounts.members import may_reset_password, remove_member, reset_password, set_member
from socialrec.accounts.models import Token
from socialrec.datasets.models import Dataset
from socialrec.paging import page_of


class PasswordChange(SuccessMessageMixin, PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"
    success_message = _("Your password is changed.")


@login_required
@never_cache
def tokens(request: DatasetRequest) -> HttpResponse:
    """A new secret is shown in the answer to the form itself: a redirect would have to store it."""
    form, secret = TokenForm(request.user, request.POST or None), None
    if form.is_valid():
        secret = Token.issue(request.user, **form.cleaned_data)
        form = TokenForm(request.user)
    own = request.user.tokens.select_related("dataset")
    first_call = request.build_absolute_uri(reverse("api-datasets"))
    context = {"form": form, "tokens": own, "secret": secret, "first_call": first_call}
    return render(request, "accounts/tokens.html", context)


@login_required
@require_POST
def revoke_own_token(request: DatasetRequest, token: int) -> HttpResponse:
    _revoke(request, get_object_or_404(request.user.tokens, pk=token))
    return redirect("tokens")


@dataset_page(Role.MANAGER)
@never_cache
def members(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    form, made = MemberForm(request.POST or None), {}
    if form.is_valid():
        username, role = form.cleaned_data["username"], form.cleaned_data["role"]
        try:
            password = set_member(dataset, request.user, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"{username} is now a {role}.")
            if not password:
                return redirect(request.get_full_path())
            form, made = MemberForm(), {"new_username": username, "new_password": password}
    context = {
        "dataset": dataset,
        "form": form,
        "roles": Role.choices,
        "page": page_of(dataset.memberships.select_related("account").order_by("account__username"), request),
        "tokens": dataset.tokens.select_related("account"),
    }
    return render(request, "accounts/members.html", context | made)


@dataset_page(Role.MANAGER)
@never_cache
def member_password(request: DatasetRequest, dataset: Dataset, member: int) -> HttpResponse:
    """Not offered over the API, where a token for one dataset would gain a sign-in that may open several."""
    account = get_object_or_404(dataset.memberships, pk=member).account
    context = {"dataset": dataset, "account": account, "allowed": may_reset_password(account, request.user)}
    if request.method == "POST":
        context["new_password"] = reset_password(account, request.user)
    return render(request, "accounts/reset_password.html", context)


@dataset_page(Role.MANAGER)
def remove(request: DatasetRequest, dataset: Dataset, member: int) -> HttpResponse:
    membership = get_object_or_404(dataset.memberships, pk=member)
    if request.method != "POST":
        revoked = dataset.tokens.filter(account=membership.account).count()
        return render(request, "accounts/remove.html", {"dataset": dataset, "member": membership, "revoked": revoked})
    try:
        remove_member(membership, request.user)
        messages.success(request, f"{membership.account} is no longer a member.")
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect("members", dataset.name)


@dataset_page(Role.MANAGER)
@require_POST
def revoke_token(request: DatasetRequest, dataset: Dataset, token: int) -> HttpResponse:
    _revoke(request, get_object_or_404(dataset.tokens, pk=token))
    return redirect("members", dataset.name)


def _revoke(request: DatasetRequest, token: Token) -> None:
    token.delete()
    messages.success(request, f"The token {token} is revoked.")
