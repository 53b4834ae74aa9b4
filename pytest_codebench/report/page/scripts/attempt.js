// The view of one attempt, with buttons for the model's other samples and for the attempt's rounds.

function attemptView() {
  const task = taskNamed.get(view.task);
  const block = loadTask(task);
  const attempts = attemptsOf(task, columnNamed.get(view.of));
  const attempt = attempts.find((each) => String(each.sample) === view.sample);
  const rounds = attempt.rounds ?? [];
  // The last round is the attempt itself.
  const round = Number(view.round ?? rounds.length);
  const isEarlier = round < rounds.length;

  const title = [task.id, view.of, `sample ${attempt.sample}`];
  if (rounds.length > 1) title.push(`round ${round} of ${rounds.length}`);
  const content = [
    sampleButtons(attempts, attempt, "sample", (sample) => go({ sample, round: "" })),
    roundButtons(rounds, round),
    element("div", "beside",
      element("div", "answer", isEarlier ? earlierRound(attempt, round, block) : answer(attempt, block)),
      specPanel(block)),
    background(attempt, block, isEarlier),
  ];
  return { title: title.join(" · "), content };
}

// A row of buttons of which one is pressed. `key` lets the focus stay when the view is drawn anew.
function choices(title, key, options) {
  if (options.length < 2) return null;
  const buttons = options.map(({ graded, text, name, isChosen, choose }, index) => {
    const state = stateOf(graded);
    const made = button(`chip ${state}`, `${SIGNS[state]} ${text}`, choose);
    made.title = made.ariaLabel = `${name}: ${outcomeInWords(graded)}`;
    made.ariaPressed = isChosen;
    made.dataset.key = `${key}-${index}`;
    return made;
  });
  return element("div", "chips choices", element("span", "note", title), buttons);
}

function sampleButtons(attempts, chosen, key, choose) {
  return choices("Sample", key, attempts.map((attempt) => ({
    graded: attempt,
    text: attempt.sample,
    name: `Sample ${attempt.sample}`,
    isChosen: attempt === chosen,
    choose: () => choose(attempt.sample),
  })));
}

function roundButtons(rounds, chosen) {
  return choices("Round", "round", rounds.map((round, index) => ({
    graded: round,
    text: `${index + 1}${round.repair ? ", a repair" : ""}`,
    name: `Round ${index + 1}`,
    isChosen: index + 1 === chosen,
    choose: () => go({ round: index + 1 }),
  })));
}

// A round before the last, counted from 1. The report keeps its grade and its code, and no output.
function earlierRound(attempt, number, block) {
  const { rounds, conversation: sent = [] } = attempt;
  const [round, next] = rounds.slice(number - 1);
  // Turns about unrelated tasks come first, and make no round.
  const prompts = sent.filter((message) => message.role === "user").slice(-rounds.length);
  const nextPrompt = prompts.length === rounds.length ? prompts[number].content : null;
  return [
    verdict(round, attempt, block),
    note(
      `This is an earlier answer. Only round ${rounds.length} counts as the attempt's outcome.`,
      !next.repair && " It was graded on the whole task, though later turns had not yet been sent."),
    program(round, attempt, block),
    nextPrompt && [heading("What the model was told next"), prose(nextPrompt)],
  ];
}
