"""The ways in which models wrap an answer, after their chat templates, and posts that only look so."""

from runtime.llm.base import Message, Request
from runtime.llm.compatible import completion_in

REASONED = {
    "gpt-oss": "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "gpt-oss, opened": "{}<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "gpt-oss, stripped": "analysis{}assistantfinal{}",
    "gpt-oss, commentary": "<|channel|>commentary<|message|>{}<|end|><|channel|>final<|message|>{}",
    "Gemma 4": "<|channel>thought\n{}<channel|>{}<turn|>",
    "Gemma 4, opened": "{}<channel|>{}",
    "MedGemma": "<unused94>thought {}<unused95>{}<end_of_turn>",
    "Magistral": "[THINK]{}[/THINK]{}</s>",
    "Qwen": "<|im_start|>assistant\n<think>\n{}\n</think>\n\n{}<|im_end|>",
    "DeepSeek, opened": "{}\n</think>\n\n{}<｜end▁of▁sentence｜>",
    "Kimi VL": "◁think▷{}◁/think▷{}",
    "Kimi K3": "<|open|>think<|sep|>{}<|close|>think<|sep|><|open|>response<|sep|>{}<|close|>response<|sep|>",
    "Kimi K3, opened": "{}<|close|>think<|sep|><|open|>response<|sep|>{}<|end_of_msg|>",
    "Command": "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "North": "<|START_THINKING|>{}<|END_THINKING|><|START_TEXT|>{}<|END_TEXT|><|END_OF_TURN_TOKEN|>",
    "Seed": "<seed:think><seed:cot_budget_reflect>9</seed:cot_budget_reflect>{}</seed:think>{}<seed:eos>",
    "MiniMax M3": "<mm:think>{}</mm:think>{}",
    "Hunyuan": "<think>\n{}\n</think>\n<answer>\n{}\n</answer>",
    "Hunyuan 3": "<think:opensource>{}</think:opensource>{}<｜hy_eos:opensource｜>",
    "K2 Horizon": "<ifm|think_fast>\n{}</ifm|think_fast>{}<|ifm|im_end|>",
    "Apertus": "<|inner_prefix|>{}<|inner_suffix|>{}<|assistant_end|>",
    "Solar": "<|think|>{}<|end|><|begin|>assistant<|content|>{}<|flush|>",
    "Inkling": "<|content_thinking|>{}<|end_message|><|message_model|><|content_text|>{}<|end_message|>",
    "Muse": " to=self<|message|>{}<|eom|><|start|>assistant to=user<|message|>{}<|eot|>",
    "Muse, stripped": " to=self{}assistant to=user{}",
    "Apriel": "Here are my reasoning steps:\n{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]<|end|>",
    "Apriel, opened": "{}\n[BEGIN FINAL RESPONSE]\n{}",
    "Granite 3.2": "Here is my thought process:\n{}\nHere is my response:\n{}",
    "Granite 3.3": "<think>{}</think><response>{}</response>",
    "a terminal's": "[Start thinking]\n{}\n[End thinking]\n{} [end of text]",
    "a fence": "```thinking\n{}\n```\n{}",
    "a fold": '<details type="reasoning"><summary>Done</summary>{}</details>\n{}',
    "begin and end": "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "spaced tags": "< think >{}< /think >{}< |im_end|>",
    "spaced brackets": "[ THINK ]{}[ / THINK ]{}",
    "a scratchpad": "<scratchpad>{}</scratchpad>\n{}",
    "an invented channel": "<|channel|>musing<|message|>{}<|end|><|channel|>final<|message|>{}",
    "an invented token": "<|acme:deep_thought|>{}<|/acme:deep_thought|>{}<|acme_halt|>",
}
"""Each takes the reasoning, and then the answer."""

_OPENINGS = (
    "Analysis of {thing} is never final.",
    "analysis is cheap, and {thing} are not.",
    "Final answer: {thing} win.",
    "Finally, an assistant that counts {thing}.",
    "Analysis: {thing} are up again.",
    "Thought: {thing} deserve better.",
    "Thinking about {thing} all day.",
    "[Analysis] Why {thing} fail.",
    "[Thought experiment] Swap all {thing}.",
    "[1] is the only source on {thing}.",
    "{{x, y}} is a set of {thing}.",
    '["a", "b"] is no list of {thing}.',
    "Okay, so {thing} are back.",
    "The user wants {thing} that work.",
    "We need to talk about {thing}.",
    "Here is the thing: {thing} rust.",
    "Here's my take on {thing}: they last.",
    "C++ has outlived most {thing}.",
    "So the user sent {thing} to a stranger.",
    "Here's a post-mortem on {thing}: it was DNS.",
    "Here is the response from the makers of {thing}: silence.",
    "<div> soup ruins {thing}.",
)
_REMARKS = (
    "In the final analysis, it is {number} to one.",
    "My reasoning is in note [{number}], and I think it holds [sic].",
    "A final class in Java cannot be extended.",
    "The assistant gave a final analysis on channel {number}.",
    "Try std::vector<int> or Map<String, List<T>> instead.",
    "It returns Promise<Response>, or a List<Thought> at worst.",
    "Spare a [thought] for {thing}.",
    "Both a[i](x) and m[{number}][j] compile.",
    "If a < b and b > {number}, then a || b.",
    "Haskell has <|> and F# has f <| x |> g.",
    "Call `f(*args, **kwargs)` and see `<b>x</b>`.",
    "It lives in C:\\new\\Notes and ..\\Nodes\\n{number}.",
    "Open \\\\nas\\newsroom\\tide.txt first.",
    "End each line with \\n, never \\r\\n or \\t.",
    'Just printf("Done.\\nNext %d\\n", {number}) will do.',
    "So \\nabla f \\neq 0 and \\nu = \\frac{{1}}{{{number}}}.",
    "The pattern ^\\d+\\.\\w*$ matches.",
    "Write \\u00e9 for that letter.",
    'The API said {{"message": "no {thing}"}} again.',
    "Wrap it in <b> or <p>, and close the </div>.",
    "Their <think> tags leak, and `</think>` too.",
    "The <|im_end|> token ends a turn.",
    "Shrug ¯\\_(ツ)_/¯ and 2 * 3 * {number}.",
    "氷河の分析は最終ではない。",
    "I should know (see [a] and [/b]).",
)
_THINGS = ("proofs", "tides", "ferries", "compilers", "glaciers", "ledgers", "kilns")


def ordinary_post(chance):
    parts = [chance.choice(_OPENINGS), *chance.sample(_REMARKS, chance.randint(0, 3))]
    if chance.random() < 0.3:
        chance.shuffle(parts)
    return " ".join(parts).format(thing=chance.choice(_THINGS), number=chance.randint(2, 99))


def received(content, finish_reason="stop", **fields):
    """As it comes from a compatible server."""
    body = {"choices": [{"message": {"content": content, **fields}, "finish_reason": finish_reason}]}
    return completion_in(body, Request((Message("user", "Any news?"),), 200))
