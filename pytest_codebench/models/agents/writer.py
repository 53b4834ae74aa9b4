"""What an agent is told, and the files that it is shown beside the code."""

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.answers.program import READS_STDIN
from pytest_codebench.models.agents.history import FOLDER, History
from pytest_codebench.models.agents.public_cases import public_files
from pytest_codebench.models.agents.workspace import CONVERSATION
from pytest_codebench.models.chat.scripts import Script, Turn, Variant, Writer
from pytest_codebench.suite.task import Task

_HAS_HISTORY = (
    f"{FOLDER}/ holds your own steps and patches from earlier tasks. Read what may help you."
)


class AgentWriter(Writer):
    """Writes the scripts of agents, which find the code and the public tests in their workspace."""

    limitation = "agents get no control, no diff format and no system message"

    def __init__(self, tasks: list[Task], history: History | None = None) -> None:
        """Variants with history need a `history`."""
        super().__init__(tasks)
        self._history = history

    def suits(self, variant: Variant) -> bool:
        return (
            variant.protocol != "control"
            and variant.policy != "system"
            and variant.reply_format == "whole"
        )

    def instruction(self, task: Task, variant: Variant, *, is_first: bool) -> str:
        text = f"Do this by editing {kind_of(task).edited} in the current folder."
        if is_first and task.reads_stdin:
            text += f" {READS_STDIN}"
        if task.config.environment:
            text += " Its environment is installed. Put scratch files in $TMPDIR, not in /tmp."
        if not is_first:
            text += f" It holds your work so far, and {CONVERSATION} the earlier messages."
        return text

    def turn(self, task: Task, variant: Variant, specs: list[str], *, is_last: bool) -> Turn:
        shown = {"spec.md": "\n\n".join(spec.strip() for spec in specs) + "\n"}
        instruction = self.instruction(task, variant, is_first=len(specs) == 1)
        public = public_files(task)
        if is_last and public:
            shown |= public
            instruction += " `python -m pytest test_public.py` must pass, among other tests."
        text = variant.prompt.render(
            task, specs[-1], instruction, with_code=False, with_tests=False
        )
        return Turn(task, text, shown)

    def completed(self, script: Script, variant: Variant, sample: int) -> Script:
        """With no earlier work to show, the turns stay the base's, and are not run again."""
        if variant.history is None:
            return script
        assert self._history

        def plain_turn(earlier: Task) -> Turn:
            return self.turn(earlier, Variant(variant.prompt), [earlier.spec], is_last=True)

        task = script.turns[-1].task
        ids, files = self._history.of(task, variant.history, sample, plain_turn)
        turns = script.turns
        if files:
            turns = [
                turn._replace(text=f"{turn.text}\n\n{_HAS_HISTORY}", shown={**turn.shown, **files})
                for turn in turns
            ]
        return script._replace(turns=turns, history=ids)
