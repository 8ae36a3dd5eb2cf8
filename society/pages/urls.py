from django.urls import path
from django.views.generic import RedirectView

from . import atom, enclaves, frame, mood_map, threads, world

urlpatterns = [
    path("", RedirectView.as_view(url="/world")),
    path("world", world.world),
    path("world.atom", atom.world),
    path("world/moods", mood_map.moods),
    path("world/stimuli", world.side),
    path("posts/<int:post_id>", threads.thread),
    path("posts/<int:post_id>/why", threads.why),
    path("posts/<int:post_id>/report", threads.report),
    path("enclaves", enclaves.directory),
    path("enclaves/<str:name>.atom", atom.enclave),
    path("enclaves/<str:name>", enclaves.enclave),
    path("enclaves/<str:name>/members", enclaves.members),
    path("enclaves/<str:name>/proposals", enclaves.proposal_list),
    path("citizens/<str:handle>.atom", atom.citizen),
    path("healthz", frame.healthz),
    path("frame/badge", frame.badge),
    path("frame/banner", frame.banner),
]
