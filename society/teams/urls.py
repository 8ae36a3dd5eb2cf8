from django.urls import path

from . import pages, work_pages

urlpatterns = [
    path("teams", pages.directory),
    path("teams/<int:team_id>", work_pages.board),
    path("teams/<int:team_id>/settings", pages.settings),
    path("teams/<int:team_id>/delete", pages.delete),
    path("teams/<int:team_id>/members", pages.members),
    path("teams/<int:team_id>/members/<str:seed_id>", pages.member),
    path("teams/<int:team_id>/members/<str:seed_id>/remove", pages.remove_member),
    path("teams/<int:team_id>/members/<str:seed_id>/clear", work_pages.clear_messages),
    path("teams/<int:team_id>/messages", work_pages.post_room),
    path("teams/<int:team_id>/messages/clear", work_pages.clear_messages),
    path("team-tasks/<int:task_id>/cancel", work_pages.cancel),
]
