"""The delivery API."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from cat.delivery import actions, shapes
from cat.delivery.media import granted_image
from cat.delivery.replies import current_reply, reply_to_answer
from cat.delivery.reports import candidate_report
from cat.delivery.starting import start_sitting
from itembank.actors import Permission
from itembank.api.errors import ErrorSerializer
from itembank.api.views import AnyAccept, Route
from itembank.models import Exam, Form, Sitting
from itembank.rendering.images import CONTENT_TYPES, image_response

_STATE = shapes.SittingStateSerializer


def _described(name: str, responses: dict[Any, Any], conflict: str = "", **more: Any) -> Any:
    refusals = {409: OpenApiResponse(ErrorSerializer, conflict)} if conflict else {}
    return extend_schema(operation_id=name, tags=["delivery"], responses=responses | refusals, **more)


class DeliveryRoute(Route):
    permission = Permission.DELIVER
    most_bytes = 1 << 16

    @property
    def site(self) -> str:
        return settings.SITE_URL or f"{self.request.scheme}://{self.request.get_host()}"

    def sitting(self, sitting_id: UUID) -> Sitting:
        if (sitting := actions.find_sitting(self.actor, sitting_id)) is None:
            raise NotFound(f"There is no sitting {sitting_id}.")
        return sitting

    def start(self, target: Exam | Form) -> Response:
        body = self.read(shapes.StartSerializer)
        sitting, is_new = start_sitting(self.actor, target, body.pop("candidate"), **body)
        return Response(current_reply(sitting, self.site), 201 if is_new else 200)


class ExamSittings(DeliveryRoute):
    @_described(
        "start_exam",
        {201: _STATE, 200: _STATE},
        "The exam has no active pool, or its rules allow no retake now.",
        request=shapes.StartSerializer,
    )
    def post(self, request: Request, exam: str) -> Response:
        """Start an adaptive exam. If the candidate has a sitting of it open, that one is returned, with 200."""
        return self.start(self.find(Exam.objects.select_related("bank"), code=exam))


class FormSittings(DeliveryRoute):
    @_described(
        "start_form",
        {201: _STATE, 200: _STATE},
        "The form is not open for delivery, or its rules allow no retake now.",
        request=shapes.StartSerializer,
    )
    def post(self, request: Request, form: str) -> Response:
        """Start a fixed form. If the candidate has a sitting of it open, that one is returned, with 200."""
        return self.start(self.find(Form.objects.select_related("bank"), code=form))


class SittingState(DeliveryRoute):
    @_described("read_sitting", {200: _STATE})
    def get(self, request: Request, id: UUID) -> Response:
        """The item that awaits an answer, for resuming, or the newest result."""
        return Response(current_reply(self.sitting(id), self.site))


class SittingAnswer(DeliveryRoute):
    @_described(
        "answer_item",
        {200: _STATE},
        "The position has another answer or is not the next, or the sitting is over, held or voided.",
        request={"application/json": shapes.ANSWER_SCHEMA},
    )
    def put(self, request: Request, id: UUID, position: int) -> Response:
        """Store an answer, and get the next item or the result. Repeating it gives the same reply."""
        sitting = self.sitting(id)
        actions.answer_item(self.actor, sitting, position, shapes.read_answer(request.data))
        return Response(reply_to_answer(sitting, position, self.site))


class SittingEnd(DeliveryRoute):
    @_described("end_sitting", {200: _STATE}, "The sitting is held or voided.", request=None)
    def post(self, request: Request, id: UUID) -> Response:
        """End the test now, as when a candidate leaves. It cannot be resumed."""
        sitting = self.sitting(id)
        actions.end_sitting(self.actor, sitting)
        return Response(current_reply(sitting, self.site))


class SittingReport(DeliveryRoute):
    @_described("read_candidate_report", {200: shapes.CandidateReportSerializer}, "There is no result to show.")
    def get(self, request: Request, id: UUID) -> Response:
        """The candidate's report: below, near or above the standard in each content area."""
        return Response(shapes.CandidateReportSerializer(candidate_report(self.actor, self.sitting(id))).data)


class ItemMedia(Route):
    authentication_classes = permission_classes = ()
    content_negotiation_class = AnyAccept

    @_described(
        "read_image",
        {
            **{(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()},
            403: OpenApiResponse(ErrorSerializer, "The link is not valid, or has expired."),
        },
    )
    def get(self, request: Request, grant: str, name: str) -> HttpResponseBase:
        """An item's image. The signed link that came with the item is all that is needed, for ten minutes."""
        reply = image_response(granted_image(grant, name))
        reply["Cache-Control"], reply["Cross-Origin-Resource-Policy"] = "no-store", "cross-origin"
        return reply


urlpatterns = [
    path("sittings/<uuid:id>/answers/<int:position>/", SittingAnswer.as_view()),
    path("sittings/<uuid:id>/", SittingState.as_view(), name="sitting_state"),
    path("sittings/<uuid:id>/end/", SittingEnd.as_view()),
    path("sittings/<uuid:id>/report/", SittingReport.as_view()),
    path("exams/<str:exam>/sittings/", ExamSittings.as_view()),
    path("forms/<path:form>/sittings/", FormSittings.as_view()),
    path("media/<str:grant>/<str:name>", ItemMedia.as_view(), name="item_media"),
]
