from rest_framework import serializers

from socialrec.accounts.models import Membership, Role, Token


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="account.username")

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class MemberChangeSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices)
    create = serializers.BooleanField(default=False, write_only=True, help_text="Create the account.")  # type: ignore[assignment]
    password = serializers.CharField(read_only=True, allow_null=True, help_text="Of a new account. Shown only now.")


class TokenSerializer(serializers.ModelSerializer):
    account = serializers.CharField(source="account.username", read_only=True)

    class Meta:
        model = Token
        fields = ["id", "name", "account", "prefix", "can_write", "created_at"]


class SecretSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="Shown only now.")
