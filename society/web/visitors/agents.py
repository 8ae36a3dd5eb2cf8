"""How to bring an agent: a page for people, and one for the agent."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from citizens.models import Citizen
from feed.models import MAX_POST_LENGTH
from runtime.models import Network
from society.agents import acting, reading
from society.web.api import gate


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/about.html", {"door": Network.current().outside_agents})


@require_safe
def skill(request: HttpRequest) -> HttpResponse:
    limits = {
        "door": Network.current().outside_agents,
        "cap": Citizen._meta.get_field("max_posts_per_hour").default,
        "length": MAX_POST_LENGTH,
        "wait": reading.LONGEST_WAIT,
        "requests": gate.PER_MINUTE,
        "acts": acting.ACTS_AN_HOUR,
    }
    return render(request, "agents/skill.md", limits, "text/markdown; charset=utf-8")
