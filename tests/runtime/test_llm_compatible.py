import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.llm.base import Completion, Message, ModelError, Request
from runtime.llm.choice import build_model
from tests.scripted_model import chat_completion, scripted_model, varied_answer

KEY = "sk-test-4f9a1c"
REQUEST = Request((Message("system", "Be brief."), Message("user", "Any news?")), 50, seed=3, opening="So")


@pytest.fixture(scope="module")
def server():
    with scripted_model() as server:
        yield server


def ask(server, answer, *, key=KEY, url=None):
    server.answer = lambda body: answer
    [completion] = build_model("compatible:tiny", base_url=url or server.url, api_key=key).complete([REQUEST])
    return completion


def failure(server, answer, **options):
    with pytest.raises(ModelError) as raised:
        ask(server, answer, **options)
    return raised.value


def error(**fields):
    return {"error": fields}


def test_the_request_holds_only_what_every_server_accepts(server):
    assert ask(server, "Proofs age well.") == Completion("Proofs age well.", False, 4, 3)
    assert server.requests[-1] == {
        "model": "tiny",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Any news?"}],
        "max_tokens": 50,
    }
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"


def test_no_key_means_no_authorization_header(server):
    ask(server, "Hello.", key="")
    assert "Authorization" not in server.headers[-1]


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " \n"])
def test_an_address_works_as_people_paste_it(server, ending):
    assert ask(server, "Hello.", url=server.url + ending).text == "Hello."


def test_preparing_calls_nothing(server):
    before = len(server.requests)
    build_model("compatible:tiny", base_url=server.url).prepare(pytest.fail)
    assert len(server.requests) == before


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (None, ""),
        (" \n", ""),
        ("Half \ud83d", "Half"),
        ([{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "Yes."}], "Yes."),
    ],
)
def test_content_of_any_shape_becomes_text(server, content, text):
    assert ask(server, (200, chat_completion(content))).text == text


def test_missing_usage_is_estimated_and_marked(server):
    assert ask(server, (200, chat_completion("Proofs age well."))) == Completion(
        "Proofs age well.", False, 6, 6, True
    )


def test_an_answer_spent_on_reasoning_is_cut_off_and_costs_the_whole_cap(server):
    completion = ask(server, (200, chat_completion(None, finish_reason="length")))
    assert (completion.cut_off, completion.completion_tokens) == (True, 50)


@pytest.mark.parametrize(
    ("status", "body", "retry", "cause"),
    [
        (429, error(code="rate_limit_exceeded"), True, "how often"),
        (503, b"<html>Loading</html>", True, "failed (503)"),
        (408, {}, True, "failed (408)"),
        (200, error(code=502, message="Provider went away"), True, "Provider went away"),
        (429, error(type="insufficient_quota"), False, "out of credit"),
        (429, error(code="project_spend_limit_exceeded"), False, "out of credit"),
        (402, {}, False, "out of credit"),
        (200, error(code=402), False, "out of credit"),
        (401, error(message=f"Incorrect key: {KEY}"), False, "rejected the API key"),
        (400, [error(code=400, message="API key not valid.")], False, "rejected the API key"),
        (404, error(code="model_not_found"), False, "no model named tiny"),
        (404, {"error": "model 'tiny' not found"}, False, "no model named tiny"),
        (404, b"404 page not found", False, "ends in /v1"),
        (400, error(message=f"Too long for\n{KEY}. Sorry."), False, "(400): Too long for [key]."),
        (200, b"<html>Welcome</html>", False, "not a chat completion"),
    ],
)
def test_a_failure_names_its_cause_and_says_whether_to_retry(server, status, body, retry, cause):
    raised = failure(server, (status, body))
    assert cause in str(raised)
    assert raised.retry is retry
    assert KEY not in str(raised)


def test_throttling_passes_on_how_long_to_wait(server):
    assert failure(server, (429, {}, {"Retry-After": "7"})).retry_after == 7


def test_a_server_that_has_stopped_is_worth_retrying():
    with scripted_model() as stopped:
        pass
    assert failure(stopped, "Hello.").retry


FIELDS = st.sampled_from(["error", "code", "message", "choices", "content", "usage", "prompt_tokens", "type"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=8,
)


@given(st.sampled_from([200, 400, 429, 500]), JSON | JSON.map(chat_completion))
def test_any_reply_gives_text_or_a_one_line_error(server, status, body):
    try:
        assert isinstance(ask(server, (status, body)).text, str)
    except ModelError as raised:
        assert "\n" not in str(raised)


def test_scripted_answers_repeat_for_the_same_messages_and_differ_for_others():
    bodies = [{"messages": [{"role": "user", "content": str(number)}]} for number in range(3000)]
    answers = [varied_answer(body) for body in bodies]
    assert len(set(answers)) == len(answers)
    assert all(60 <= len(answer) <= 200 for answer in answers)
    assert varied_answer(bodies[0]) == answers[0]
