"""The gate in front of every page and endpoint of a dataset.

An outsider gets the same 404 as for a dataset that does not exist, and a member with the wrong role gets 403.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from rest_framework import exceptions
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.views import APIView

from socialrec.accounts.authentication import TokenGrant
from socialrec.accounts.models import Role
from socialrec.accounts.policy import Policy
from socialrec.accounts.roles import datasets_of, grant, role_of
from socialrec.datasets.models import Dataset

__all__ = ["DatasetApi", "DatasetRequest", "Role", "dataset_page", "datasets_of", "grant", "role_of"]

View = Callable[..., HttpResponseBase]
NO_SUCH_DATASET = "There is no such dataset, or you have no access to it."


class DatasetRequest(HttpRequest):
    """The type of the request that `dataset_page` hands to a view."""

    user: User
    role: Role
    policy: Policy


def dataset_page(*roles: Role) -> Callable[[View], View]:
    """Open a page to managers and these roles. The view gets the `Dataset` for its name, and `request.policy`."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: DatasetRequest, dataset: str, **kwargs: Any) -> HttpResponseBase:
            found, request.role = _membership(request.user, dataset)
            if request.role not in (Role.MANAGER, *roles):
                raise PermissionDenied(_refusal(request.role))
            request.policy = Policy(found, request.role)
            return view(request, found, **kwargs)

        return guarded

    return decorate


class DatasetApi(APIView):
    """An endpoint of one dataset. Handlers get the URL's arguments as usual, and find it in `self.dataset`.

    A POST that changes nothing sets `write_role` to `READER`, which also opens it to read-only tokens.
    """

    read_role = Role.READER
    write_role = Role.MANAGER
    dataset: Dataset
    role: Role
    policy: Policy

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        name, token = self.kwargs["dataset"], request.auth
        needed = self.read_role if request.method in SAFE_METHODS else self.write_role
        if not isinstance(token, TokenGrant):
            self.dataset, self.role = _membership(request.user, name)
        elif token.dataset.name != name or token.role is None:
            raise Http404(NO_SUCH_DATASET)
        elif request.method not in SAFE_METHODS and needed != Role.READER and not token.can_write:
            raise exceptions.PermissionDenied("This token is read-only.")
        else:
            self.dataset, self.role = token.dataset, token.role
        if self.role not in (Role.MANAGER, needed):
            raise exceptions.PermissionDenied(_refusal(self.role))
        self.policy = Policy(self.dataset, self.role)


def _membership(account: User | AnonymousUser, name: str) -> tuple[Dataset, Role]:
    dataset = Dataset.objects.filter(name=name).first()
    if dataset is None or (role := role_of(account, dataset)) is None:
        raise Http404(NO_SUCH_DATASET)
    return dataset, role


def _refusal(role: Role) -> str:
    return f"You are a {role} of this dataset, and that role does not allow this."
