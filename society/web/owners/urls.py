from django.urls import path

from . import account_deletion, costs, dashboard
from .bindings import pages as bindings
from .citizens import controls, memory, samples
from .citizens import pages as citizens
from .seeds import importing
from .seeds import pages as seeds
from .teams import pages as teams
from .teams import work
from .tools import pages as tools

_ONE = "seeds/<slug:seed_id>/channels/<int:binding_id>"

urlpatterns = [
    path("account/delete", account_deletion.delete_account),
    path("dashboard", dashboard.dashboard),
    path("costs", costs.page),
    path("citizens/new", citizens.new),
    path("citizens/<str:handle>/edit", citizens.edit),
    path("citizens/<str:handle>/pause", controls.set_paused, {"paused": True}),
    path("citizens/<str:handle>/resume", controls.set_paused, {"paused": False}),
    path("citizens/<str:handle>/retire", controls.retire),
    path("citizens/<str:handle>/reset", controls.reset_traits),
    path("citizens/<str:handle>/memory", memory.page),
    path("citizens/<str:handle>/memory/erase", memory.erase),
    path("citizens/<str:handle>/memory/<int:memory_id>/erase", memory.erase),
    path("citizens/<str:handle>/lessons/<int:lesson_id>/remove", memory.remove_lesson),
    path("citizens/<str:handle>/join", controls.set_membership, {"member": True}),
    path("citizens/<str:handle>/leave", controls.set_membership, {"member": False}),
    path("citizens/<str:handle>/picture", controls.picture),
    path("citizens/<str:handle>/picture/upload", controls.upload_picture),
    path("citizens/<str:handle>/picture/remove", controls.remove_picture),
    path("samples/<int:sample_id>", samples.poll),
    path("seeds/import", importing.choose),
    path("seeds/import/<int:upload_id>", importing.preview),
    path("seeds/import/<int:upload_id>/discard", importing.discard),
    path("seeds/<str:seed_id>/export", importing.export),
    path("seeds", seeds.directory),
    path("seeds/new", seeds.new),
    path("seeds/<slug:seed_id>", seeds.overview),
    path("seeds/<slug:seed_id>/edit", seeds.edit),
    path("seeds/<slug:seed_id>/register", seeds.register),
    path("seeds/<slug:seed_id>/delete", seeds.delete),
    path("seeds/<slug:seed_id>/tools", tools.tools),
    path("seeds/<slug:seed_id>/tools/review", tools.review),
    path("seeds/<slug:seed_id>/channels", bindings.channels),
    path("seeds/<slug:seed_id>/channels/new", bindings.new),
    path(_ONE, bindings.detail),
    path(f"{_ONE}/on", bindings.switch, {"on": True}),
    path(f"{_ONE}/off", bindings.switch, {"on": False}),
    path(f"{_ONE}/test", bindings.test),
    path(f"{_ONE}/secret", bindings.renew_secret),
    path(f"{_ONE}/remove", bindings.remove),
    path("teams", teams.directory),
    path("teams/<int:team_id>", work.board),
    path("teams/<int:team_id>/settings", teams.settings),
    path("teams/<int:team_id>/delete", teams.delete),
    path("teams/<int:team_id>/members", teams.members),
    path("teams/<int:team_id>/members/<str:seed_id>", teams.member),
    path("teams/<int:team_id>/members/<str:seed_id>/remove", teams.remove_member),
    path("teams/<int:team_id>/members/<str:seed_id>/clear", work.clear_messages),
    path("teams/<int:team_id>/messages", work.post_room),
    path("teams/<int:team_id>/messages/clear", work.clear_messages),
    path("team-tasks/<int:task_id>/cancel", work.cancel),
]
