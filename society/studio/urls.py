from django.urls import path

from . import care, citizens, costs, dashboard, leaving, memory, samples

urlpatterns = [
    path("account/delete", leaving.delete_account),
    path("dashboard", dashboard.dashboard),
    path("costs", costs.page),
    path("citizens/new", citizens.new),
    path("citizens/<str:handle>/edit", citizens.edit),
    path("citizens/<str:handle>/pause", care.set_paused, {"paused": True}),
    path("citizens/<str:handle>/resume", care.set_paused, {"paused": False}),
    path("citizens/<str:handle>/retire", care.retire),
    path("citizens/<str:handle>/reset", care.reset_traits),
    path("citizens/<str:handle>/memory", memory.page),
    path("citizens/<str:handle>/memory/erase", memory.erase),
    path("citizens/<str:handle>/memory/<int:memory_id>/erase", memory.erase),
    path("citizens/<str:handle>/lessons/<int:lesson_id>/remove", memory.remove_lesson),
    path("citizens/<str:handle>/join", care.set_membership, {"member": True}),
    path("citizens/<str:handle>/leave", care.set_membership, {"member": False}),
    path("citizens/<str:handle>/picture", care.picture),
    path("citizens/<str:handle>/picture/upload", care.upload_picture),
    path("citizens/<str:handle>/picture/remove", care.remove_picture),
    path("samples/<int:sample_id>", samples.poll),
]
