"""Complete the reply of an agent's turn: what it spent, how it ended, and whose fault that was."""

import re

from pytest_codebench.models.agents.gateway import Gateway
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.chat.meter import CAP_REACHED
from pytest_codebench.models.providers.provider import Reply, Unavailable
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.usage import stated_total
from pytest_codebench.sandbox.host.agent import Ending
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.text import shorten, storable

_LONGEST_QUOTED_LINE = 200
_LACKS_A_FILE = re.compile("No such file|No module named|Permission denied|not found")


def add_steps(reply: Reply, gateway: Gateway, have_all_come: bool, warn: Warn) -> None:
    """Give the reply its steps, with its tokens if all are known and else an estimate for caps."""
    reply.steps = gateway.log.steps
    spent = gateway.spent()
    if have_all_come and not spent.is_estimate:
        reply.input_tokens = spent.input_tokens
        reply.output_tokens = spent.output_tokens
        reply.cached_tokens = spent.cached_tokens
        reply.cache_write_tokens = spent.cache_write_tokens
        reply.reasoning_tokens = stated_total(step.reasoning_tokens for step in reply.steps)
        reply.cost = spent.cost
    else:
        reply.estimate = spent._replace(is_estimate=True)

    own = [each for each in gateway.exchanges if each.model == gateway.model.model]
    reply.served = next((each.served for each in own if each.served), None)
    fingerprints = {each.fingerprint for each in own if each.fingerprint}
    reply.fingerprint = ", ".join(sorted(fingerprints)) or None

    if gateway.hosted_tool and gateway.may_search:
        reply.flags.append("web_search")
    elif gateway.hosted_tool:
        reply.flags.append("web_search_refused")
        tool = storable(shorten(gateway.hosted_tool, _LONGEST_QUOTED_LINE))
        warn(
            f"an agent asked its provider to look things up ({tool}), and was refused; turn that "
            "off in the agent, or allow it with --codebench-agent-web-search"
        )


def add_provider_fault(reply: Reply, gateway: Gateway, ending: Ending, mask: Mask) -> None:
    """Mark a turn that a cap or the model's provider cut short.

    The agent answers only for its own caps. If anything else ended its turn, and it has no answer
    either, there is nothing to grade, and this raises `Unavailable`.
    """
    reply.is_checked = True
    fault: Exception | str | None = None
    if gateway.caps.reached is None:
        fault = gateway.final_fault(has_agent_failed=bool(ending.exit_code))
    elif gateway.caps.reached == "turn" and reply.finish == "stop":
        reply.finish = "budget"

    if isinstance(fault, Rejection):
        if not gateway.was_answered() or fault.kind == "no_credit":
            # This stops the run if the key, the model's name or the account is at fault.
            gateway.model.check_setup(fault)
        if _count_against_model(fault, reply):
            fault = None
    fault = fault or gateway.why_prompt_was_cut()

    if fault:
        reply.fault = mask.hide(gateway.model.describe(fault))
    elif gateway.caps.reached == "run":
        reply.fault = CAP_REACHED
    if reply.fault and not reply.answer:
        raise Unavailable(reply.fault, spent=gateway.spent())


def add_ending(reply: Reply, ending: Ending, warn: Warn) -> None:
    """Set the finish reason of an agent that ran out of time, or failed with nothing done."""
    if reply.finish == "budget" or reply.fault == CAP_REACHED:
        return
    if ending.exit_code is None:
        reply.finish = "timeout"
    elif ending.exit_code != 0 and reply.answer == "" and reply.finish == "stop":
        reply.finish = "crash"
        _, _, last_line = reply.text.strip().rpartition("\n")
        said = shorten(last_line, _LONGEST_QUOTED_LINE)
        warn(f"an agent exited with {ending.exit_code} and changed nothing: {said}")
        if _LACKS_A_FILE.search(said):
            warn(
                "an agent starts in the workspace, and reads little else: name a file of the "
                "project as {project}/FILE, and give other folders to --codebench-agent-read"
            )


def _count_against_model(rejection: Rejection, reply: Reply) -> bool:
    """If a chat model would fail for this rejection too, set the finish reason and return True."""
    if rejection.is_prompt_too_long:
        if reply.finish == "stop":
            reply.finish = "truncated"
        return True
    if rejection.kind == "filtered":
        if reply.answer == "":
            reply.finish = "refused"
        return True
    return False
