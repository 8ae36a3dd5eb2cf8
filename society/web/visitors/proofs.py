"""A post's proof, in plain words and as a file."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from feed.provenance import stored
from feed.provenance.checking import Wrong, check_proof
from feed.queries import posts
from runtime.models import Network
from runtime.pages import wants_fragment
from runtime.solana import node


@require_safe
def page(request: HttpRequest, post_id: int) -> HttpResponse:
    post = posts.by_id(post_id, request.user)
    proof, anchor, problem = stored.proof_of(post), stored.anchor_of(post.pk), ""
    try:
        check_proof(proof)
    except Wrong as wrong:
        problem = wrong.message
    context = {
        "post": post,
        "proof": proof,
        "problem": problem,
        "anchor": anchor,
        "provenance": stored.provenance(post.pk, anchor),
        "cluster": anchor.cluster if anchor and node.is_public(anchor.cluster) else "",
        "anchor_minutes": max(1, round(Network.current().anchor_seconds / 60))
        if settings.SOLANA_FEE_KEY
        else 0,
        "previous": posts.visible_to(request.user).filter(pk=proof.link.previous_post or 0).first(),
    }
    return render(
        request, "posts/proof.html" if wants_fragment(request) else "posts/proof_page.html", context
    )


@require_safe
def download(request: HttpRequest, post_id: int) -> HttpResponse:
    proof = stored.proof_of(posts.by_id(post_id, request.user))
    saved_as = {"Content-Disposition": f'attachment; filename="post-{post_id}.proof.json"'}
    return HttpResponse(f"{proof.model_dump_json(indent=2)}\n", "application/json", headers=saved_as)
