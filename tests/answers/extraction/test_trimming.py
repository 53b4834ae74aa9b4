import pytest

from pytest_codebench.answers.extraction.trimming import final_text

ANSWER = "def f(x):\n    return x < 'a'\n"
REASONING = 'I\'d try\n```python\ndef f(x):\n    """Compare\n```\nbut it\'s wrong.'
MARKERS = [
    ("<think>", "</think>"),
    ("<thought>\n", "\n</thought>\n\n"),
    ("<seed:think>", "</seed:think>"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
]


@pytest.mark.parametrize(("opens", "closes"), MARKERS)
def test_reasoning_is_removed_with_or_without_its_opening_marker(opens, closes):
    assert final_text(f"{opens}{REASONING}{closes}{ANSWER}").lstrip() == ANSWER
    assert final_text(f"{REASONING}{closes}{ANSWER}").lstrip() == ANSWER


@pytest.mark.parametrize(("opens", "closes"), MARKERS)
def test_code_that_stands_only_in_reasoning_is_no_answer(opens, closes):
    assert final_text(f"{opens}We could write\n{ANSWER}") == "\n"
    assert final_text(f"We could write\n{ANSWER}{closes}I give up.").strip() == "I give up."


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>a</think>{ANSWER}</think>\n",
        f"a</think><answer>{ANSWER}</think></answer>",
        f"<think>I forget to close this.\n<answer>{ANSWER}</answer>",
        f"<s> {ANSWER}",
        f"<|im_start|>assistant\n{ANSWER}<|im_end|>\n<|im_start|>user\nMore",
        f"<|start_header_id|>assistant<|end_header_id|>\n\n{ANSWER}<|eot_id|>",
        f"<\uff5cbegin\u2581of\u2581sentence\uff5c>{ANSWER}<\uff5cend\u2581of\u2581sentence\uff5c>",
        f"<|endoftext|>{ANSWER}",
        f"{ANSWER.rstrip()}</s><pad><pad>",
        f"{ANSWER.rstrip()}[|endofturn|]",
        f"{ANSWER.rstrip()}<end_of_turn>def f(x): 1",
        f"[BEGIN]\n{ANSWER}[DONE]\nYou are an expert.\n[BEGIN]\ndef f(x): 1",
    ],
)
def test_stray_markers_and_special_tokens_are_removed(reply):
    assert final_text(reply).lstrip() == ANSWER


@pytest.mark.parametrize(
    "text",
    [
        'def f(x):\n    return x.split("</think>")[-1].replace(\'<|im_end|>\', "")\n',
        "def f(x):\n    # Drop all before </think>, and the last </s>\n    return x\n",
        'def f(x):\n    """Drop <think>\n    and\n</think>\n    and </s>."""\n',
        'PROMPT = """<think>\nBe brief.</s>\n"""\n',
        "def f(states):\n    return states[DONE] + [END]\n",
        "It strips `</think>` and the <think> tag, and stops at </s> too.\n",
        "analysis = 1\nanalysisResult = 2\n",
    ],
)
def test_markers_that_are_data_or_are_spoken_of_stay(text):
    assert final_text(text) == text
