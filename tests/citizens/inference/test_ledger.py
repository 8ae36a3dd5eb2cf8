from citizens.models import ModelCall
from runtime import clock


def test_a_draft_leaves_one_row_with_the_tokens_that_the_server_counted(world, model):
    citizen = world.citizen(owner=world.alice, introduce=True)
    world.settle()
    call = ModelCall.objects.get()
    read = sum(len(message["content"].split()) for message in model.requests[0]["messages"])
    assert (call.purpose, call.citizen, call.owner, call.at) == ("writing", citizen, world.alice, clock.now())
    assert (call.prompt_tokens, call.estimated, call.nanodollars) == (read, False, None)
    assert (call.model, call.outcome) == ("compatible:scripted", "answered")
