from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import when
from society.models.personas import Origin, Upload


@admin.register(Origin)
class OriginAdmin(RecordAdmin):
    about = "Seeds that came from persona files, with the traits that had to be estimated."
    list_display = ["seed", "format"]
    list_select_related = ["seed"]
    list_filter = ["format"]
    search_fields = ["seed__name", "seed__seed_id", "seed__owner__username"]


@admin.register(Upload)
class UploadAdmin(RecordAdmin):
    about = "Persona files sent to the site in the last day. The files themselves are not kept."
    list_display = ["id", "owner", "name", when("created_at", "when")]
    list_select_related = ["owner"]
    search_fields = ["owner__username", "name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Upload]:
        return super().get_queryset(request).defer("personas")
