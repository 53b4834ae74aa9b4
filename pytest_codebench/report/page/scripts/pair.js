// The view of two models' programs for one task, side by side.

function pairView() {
  const task = taskNamed.get(view.pair);
  const { a, b } = comparedColumns(view);
  const content = [
    neighbours(task),
    element("div", "halves", side(task, a, b, "sample_a"), side(task, b, a, "sample_b")),
    specPanel(loadTask(task)),
  ];
  return { title: `${task.id} · ${a.name} against ${b.name}`, content };
}

// One model's half. `key` names its sample in the address.
function side(task, column, other, key) {
  const attempts = attemptsOf(task, column);
  const title = element("h3", "model", column.name);
  if (!attempts.length) return element("div", "side", title, note("It has no attempt on this task."));

  const chosen = attempts.find((each) => String(each.sample) === view[key]) ?? telling(attempts, attemptsOf(task, other));
  title.append(link({ section: "compare", task: task.id, of: column.name, sample: chosen.sample }, "Open the whole attempt"));
  const samples = sampleButtons(attempts, chosen, key, (sample) => go({ [key]: sample }));
  return element("div", "side", element("div", "", title, samples), answer(chosen, loadTask(task)));
}

// The sample that shows the difference: a pass of the model that does better, and else a failure.
function telling(attempts, others) {
  const [own, other] = [tally(attempts), tally(others)];
  const isBehind = own.passed * other.scored < other.passed * own.scored;
  const [first, second] = isBehind ? [isFailure, isPass] : [isPass, isFailure];
  return attempts.find(first) ?? attempts.find(second) ?? attempts[0];
}

// Buttons for the tasks before and after this one in its list.
function neighbours(task) {
  const list = Object.values(comparedTasks()).find((each) => each.includes(task)) ?? [];
  if (list.length < 2) return null;
  const place = list.indexOf(task);
  const move = (text, by) => {
    const pair = list.at((place + by) % list.length).id;
    const made = button("", text, () => go({ ...without(PAIR_KEYS), pair }));
    made.dataset.key = text;
    return made;
  };
  return note(move("Previous task", -1), " ", move("Next task", 1), ` ${counted(place + 1)} of ${counted(list.length)} in the comparison's list`);
}
