"""The bodies that the delivery routes read, and the replies as the OpenAPI document describes them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from cat.delivery.history import Ending
from cat.delivery.reports import STANDINGS
from cat.delivery.slots import Answer
from cat.delivery.starting import MOST_EXTRA_TIME
from itembank.api.views import Body
from itembank.errors import Refusal
from itembank.models import SittingStatus
from itembank.models.base import CODE_LENGTH

MOST_ATTRIBUTES = 50
_PART = [{"type": "string"}, {"type": "number"}]
ANSWER_SCHEMA = {
    "oneOf": [
        {
            "type": "object",
            "title": "Response",
            "properties": {
                "response": {
                    "oneOf": [{"type": "array", "items": {"oneOf": _PART}}, *_PART],
                    "description": "The ids of the options chosen, or what was typed. An empty one omits the item.",
                    "example": ["B"],
                }
            },
            "required": ["response"],
            "additionalProperties": False,
        },
        {
            "type": "object",
            "title": "Score",
            "properties": {"score": {"type": "integer", "minimum": 0, "description": "For an item held elsewhere."}},
            "required": ["score"],
            "additionalProperties": False,
        },
    ]
}


def read_answer(body: Any) -> Answer:
    """Without a serializer, which would cost more than choosing the next item does."""
    match body:
        case {"response": list() | str() | int() | float() as response, **rest} if not (
            rest or isinstance(response, bool)
        ):
            return Answer(response=response)
        case {"score": int() | float() as score, **rest} if not (rest or isinstance(score, bool) or score % 1):
            return Answer(score=int(score))
    raise Refusal('Send either a response, as {"response": ["B"]}, or a whole score, as {"score": 1}.')


@extend_schema_field({"type": "string", "minLength": 1, "maxLength": CODE_LENGTH})
class CodeField(serializers.CharField):
    """Only text will do: as numbers, 007 and 1e5 would not be the codes that were meant."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Send it as text, in quotes.")
        return super().to_internal_value(data)


class StartSerializer(Body):
    candidate = CodeField(max_length=CODE_LENGTH, help_text="The candidate's code. A new one adds a candidate.")
    extra_time = serializers.FloatField(
        min_value=1, max_value=MOST_EXTRA_TIME, required=False, help_text="A factor on the time limits, such as 1.5."
    )
    attributes = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        required=False,
        help_text="Added to the candidate's attributes, for filters and DIF.",
    )

    def validate_attributes(self, attributes: dict[str, str]) -> dict[str, str]:
        if len(attributes) > MOST_ATTRIBUTES or not all(0 < len(name) <= CODE_LENGTH for name in attributes):
            raise serializers.ValidationError(
                f"Send at most {MOST_ATTRIBUTES}, with names of 1 to {CODE_LENGTH} characters."
            )
        return attributes


class OptionSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    text = serializers.CharField(allow_blank=True)
    html = serializers.CharField(allow_blank=True)
    gap = serializers.CharField(required=False, help_text="The gap in the stem that it can fill.")


class DeliveredItemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    held_elsewhere = serializers.BooleanField(help_text="If so, the delivery system has its text, and no more follows.")
    type = serializers.CharField(required=False)
    html = serializers.CharField(required=False, help_text="The whole item with its controls, sanitised.")
    stimulus = serializers.CharField(required=False, allow_blank=True, help_text="HTML.")
    stem = serializers.CharField(required=False, help_text="HTML.")
    instruction = serializers.CharField(required=False, allow_blank=True)
    options = OptionSerializer(many=True, required=False)
    prompts = OptionSerializer(many=True, required=False, help_text="What the options are matched to.")
    unit = serializers.CharField(required=False, allow_blank=True)
    limit = serializers.IntegerField(required=False, allow_null=True, help_text="The most options to choose.")


class DeliveredResultSerializer(serializers.Serializer[Any]):
    theta = serializers.FloatField(allow_null=True)
    se = serializers.FloatField(allow_null=True)
    passed = serializers.BooleanField(allow_null=True, help_text="Null while there is no decision.")
    reported_score = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField(help_text="All that were presented.")
    provisional = serializers.BooleanField()
    cut_short = serializers.ChoiceField([each.value for each in Ending], allow_null=True)


class SittingStateSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(SittingStatus.choices)
    position = serializers.IntegerField(allow_null=True, help_text="Where to send the answer to `item`.")
    item = DeliveredItemSerializer(allow_null=True)
    deadline = serializers.DateTimeField(required=False, allow_null=True)
    item_seconds = serializers.FloatField(required=False, allow_null=True, help_text="From when it was first sent.")
    result = DeliveredResultSerializer(required=False, allow_null=True, help_text="At the end. Null while withheld.")


class AreaStandingSerializer(serializers.Serializer[Any]):
    area = serializers.CharField()
    name = serializers.CharField()
    standing = serializers.ChoiceField(STANDINGS)


class CandidateReportSerializer(serializers.Serializer[Any]):
    sitting = serializers.UUIDField()
    candidate = serializers.CharField()
    test = serializers.CharField()
    date = serializers.DateField()
    provisional = serializers.BooleanField()
    passed = serializers.BooleanField(allow_null=True)
    reported_score = serializers.FloatField(allow_null=True)
    passing_score = serializers.FloatField(allow_null=True)
    level = serializers.CharField(allow_null=True, allow_blank=True)
    areas = AreaStandingSerializer(many=True)
    html = serializers.CharField(help_text="The printable report, as one page that needs no other file.")
