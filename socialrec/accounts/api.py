"""The endpoints of a dataset's members and tokens."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from socialrec.accounts import serializers
from socialrec.accounts.access import DatasetApi, Role
from socialrec.accounts.members import remove_member, set_member
from socialrec.accounts.models import Membership, Token


class MemberApi(DatasetApi, generics.GenericAPIView):
    read_role = Role.MANAGER
    serializer_class = serializers.MemberSerializer
    queryset = Membership.objects.none()
    lookup_url_kwarg = "member"

    def get_queryset(self) -> QuerySet[Membership]:
        return self.dataset.memberships.select_related("account")


@extend_schema_view(get=extend_schema(summary="List the members"))
class MemberList(MemberApi, generics.ListAPIView):
    @extend_schema(
        summary="Add a member, or change their role",
        request=serializers.MemberChangeSerializer,
        responses=serializers.MemberChangeSerializer,
    )
    def post(self, request: Request, **kwargs: Any) -> Response:
        asked = _valid(serializers.MemberChangeSerializer(data=request.data))
        password = set_member(self.dataset, cast(User, request.user), **asked)
        return Response(serializers.MemberChangeSerializer(asked | {"password": password}).data)


@extend_schema(summary="Remove a member, and revoke their tokens")
class MemberDetail(MemberApi, generics.DestroyAPIView):
    def perform_destroy(self, instance: Membership) -> None:
        remove_member(instance, cast(User, self.request.user))


class TokenApi(DatasetApi, generics.GenericAPIView):
    read_role = Role.MANAGER
    serializer_class = serializers.TokenSerializer
    queryset = Token.objects.none()
    lookup_url_kwarg = "token"

    def get_queryset(self) -> QuerySet[Token]:
        return self.dataset.tokens.select_related("account")


@extend_schema_view(get=extend_schema(summary="List the dataset's tokens"))
class TokenList(TokenApi, generics.ListAPIView):
    @extend_schema(summary="Make a token for your own account", responses={201: serializers.SecretSerializer})
    def post(self, request: Request, **kwargs: Any) -> Response:
        asked = _valid(self.get_serializer(data=request.data))
        return Response({"token": Token.issue(cast(User, request.user), self.dataset, **asked)}, status=201)


@extend_schema(summary="Revoke a token")
class TokenDetail(TokenApi, generics.DestroyAPIView):
    pass


def _valid(serializer: BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
