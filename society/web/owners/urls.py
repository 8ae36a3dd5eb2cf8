from django.urls import path

from . import account_deletion, asking, costs, dashboard
from .bindings import pages as bindings
from .citizens import controls, memory, rehearsal, samples, stances
from .citizens import pages as citizens
from .seeds import importing
from .seeds import pages as seeds
from .teams import pages as teams
from .teams import work
from .tools import pages as tools

_BINDING = "seeds/<slug:seed_id>/channels/<int:binding_id>"

urlpatterns = [
    path("account/delete", account_deletion.delete_account, name="account_delete"),
    path("dashboard", dashboard.dashboard, name="dashboard"),
    path("costs", costs.page, name="costs"),
    path("ask", asking.ask, name="ask"),
    path("ask/<int:survey_id>", asking.survey, name="survey"),
    path("ask/<int:survey_id>/answers.csv", asking.download, name="survey_csv"),
    path("ask/<int:survey_id>/stop", asking.switch, {"on": False}, name="survey_stop"),
    path("ask/<int:survey_id>/resume", asking.switch, {"on": True}, name="survey_resume"),
    path("citizens/new", citizens.new, name="citizen_new"),
    path("citizens/<str:handle>/edit", citizens.edit, name="citizen_edit"),
    path("citizens/<str:handle>/pause", controls.set_paused, {"paused": True}, name="citizen_pause"),
    path("citizens/<str:handle>/resume", controls.set_paused, {"paused": False}, name="citizen_resume"),
    path("citizens/<str:handle>/retire", controls.retire, name="citizen_retire"),
    path("citizens/<str:handle>/reset", controls.reset_traits, name="citizen_reset"),
    path("citizens/<str:handle>/rehearse", rehearsal.page, name="citizen_rehearse"),
    path("citizens/<str:handle>/stances", stances.page, name="citizen_stances"),
    path("citizens/<str:handle>/memory", memory.page, name="memories"),
    path("citizens/<str:handle>/memory/erase", memory.erase, name="memories_erase"),
    path("citizens/<str:handle>/memory/<int:memory_id>/erase", memory.erase, name="memory_erase"),
    path("citizens/<str:handle>/lessons/<int:lesson_id>/remove", memory.remove_lesson, name="lesson_remove"),
    path("citizens/<str:handle>/join", controls.set_membership, {"member": True}, name="citizen_join"),
    path("citizens/<str:handle>/leave", controls.set_membership, {"member": False}, name="citizen_leave"),
    path("citizens/<str:handle>/picture", controls.picture, name="picture"),
    path("citizens/<str:handle>/picture/upload", controls.upload_picture, name="picture_upload"),
    path("citizens/<str:handle>/picture/remove", controls.remove_picture, name="picture_remove"),
    path("samples/<int:sample_id>", samples.poll, name="sample"),
    path("seeds/import", importing.choose, name="seed_import"),
    path("seeds/import/<int:upload_id>", importing.preview, name="upload"),
    path("seeds/import/<int:upload_id>/discard", importing.discard, name="upload_discard"),
    path("seeds/<str:seed_id>/export", importing.export, name="seed_export"),
    path("seeds", seeds.directory, name="seeds"),
    path("seeds/new", seeds.new, name="seed_new"),
    path("seeds/<slug:seed_id>", seeds.overview, name="seed"),
    path("seeds/<slug:seed_id>/edit", seeds.edit, name="seed_edit"),
    path("seeds/<slug:seed_id>/register", seeds.register, name="seed_register"),
    path("seeds/<slug:seed_id>/delete", seeds.delete, name="seed_delete"),
    path("seeds/<slug:seed_id>/tools", tools.tools, name="tools"),
    path("seeds/<slug:seed_id>/tools/review", tools.review, name="tools_review"),
    path("seeds/<slug:seed_id>/channels", bindings.directory, name="bindings"),
    path("seeds/<slug:seed_id>/channels/new", bindings.new, name="binding_new"),
    path(_BINDING, bindings.detail, name="binding"),
    path(f"{_BINDING}/on", bindings.switch, {"on": True}, name="binding_on"),
    path(f"{_BINDING}/off", bindings.switch, {"on": False}, name="binding_off"),
    path(f"{_BINDING}/test", bindings.test, name="binding_test"),
    path(f"{_BINDING}/secret", bindings.renew_secret, name="binding_secret"),
    path(f"{_BINDING}/remove", bindings.remove, name="binding_remove"),
    path("teams", teams.directory, name="teams"),
    path("teams/<int:team_id>", work.board, name="team"),
    path("teams/<int:team_id>/settings", teams.settings, name="team_settings"),
    path("teams/<int:team_id>/delete", teams.delete, name="team_delete"),
    path("teams/<int:team_id>/members", teams.members, name="team_members"),
    path("teams/<int:team_id>/members/<str:seed_id>", teams.member, name="member"),
    path("teams/<int:team_id>/members/<str:seed_id>/remove", teams.remove_member, name="member_remove"),
    path("teams/<int:team_id>/members/<str:seed_id>/clear", work.clear_messages, name="member_clear"),
    path("teams/<int:team_id>/messages", work.post_room, name="team_messages"),
    path("teams/<int:team_id>/messages/clear", work.clear_messages, name="team_clear"),
    path("team-tasks/<int:task_id>/cancel", work.cancel, name="task_cancel"),
]
