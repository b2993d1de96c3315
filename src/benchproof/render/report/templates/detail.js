// One row in full: the verdict, then its calls.

// Of more options than this, the gold, the chosen and the likeliest are shown, and the rest fold.
const MOST_OPTIONS = 10;
const LIKELIEST = 5;
const MOST_GRADES = 200;

const contentOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content);
const toolCallsOf = (calls) => calls?.map((each) => each.function ?? each).map((each) => `${each.name}(${each.arguments})`).join("\n");

function messageOf(message) {
  const title = { user: "Prompt", tool: "A tool's result", system: "System" }[message.role] ?? `Message: ${message.role}`;
  return [block(title, contentOf(message)), block("Its tool calls", toolCallsOf(message.tool_calls))];
}

function optionsOf(call) {
  const { type, criteria } = call.request.question;
  const said = new Map(type === "noul" ? [["yes", criteria?.true], ["no", criteria?.false]] : Object.entries(criteria ?? {}));
  const odds = new Map(Object.entries(call.probabilities ?? {}));
  const marked = [call.gold, call.answer].filter(isGiven);
  const names = [...new Set([...said.keys(), ...odds.keys(), ...marked])];
  const table = (shown) => tableOf(["option", "probability", ""], shown.map((name) => {
    const p = odds.get(name);
    const meter = Number.isFinite(p) && Object.assign(make("meter"), { value: p });
    return [
      [make("b", "", breakable(name)), " ", isGiven(said.get(name)) && make("small", "", asText(said.get(name)))],
      meter ? make("span", "whole", meter, ` ${p < 0.0005 && p > 0 ? "<0.1%" : percent(p)}`) : asText(p ?? ""),
      [name === call.gold && chip("good", "gold"), " ", name === call.answer && chip("", "chosen")],
    ];
  }));
  if (names.length <= MOST_OPTIONS) return names.length > 0 && table(names);
  names.sort((a, b) => (+odds.get(b) || 0) - (+odds.get(a) || 0));
  const isShown = (name, place) => marked.includes(name) || (odds.has(name) && place < LIKELIEST);
  const rest = names.filter((name, place) => !isShown(name, place));
  return [table(names.filter(isShown)), fold(`The other ${counted(rest.length)} options`, table(rest))];
}

function likelihoodsOf(texts, rated = []) {
  const best = Math.max(...rated.map(({ logprob }) => logprob));
  const rows = texts.map((text, place) => {
    const { logprob, tokens = "", is_greedy } = rated[place] ?? {};
    const marks = [rated.length > 1 && logprob === best && chip("", "likeliest"), " ", is_greedy && chip("quiet", "greedy")];
    return [text, logprob?.toFixed(3) ?? "", String(tokens), marks];
  });
  return tableOf(["text", "log-probability", "tokens", ""], rows);
}

function figuresOf(call) {
  const units = {
    prompt_tokens: "prompt tokens", output_tokens: "output tokens", reasoning_tokens: "thinking tokens",
    latency_ms: "ms", ttft_ms: "ms to the first token",
  };
  const known = Object.keys(units).filter((name) => isGiven(call[name]));
  return [
    call.step && `layer step: ${call.step}`,
    call.rotation && `options rotated by ${call.rotation}`,
    ...known.map((name) => `${counted(Math.round(call[name]))} ${units[name]}`),
    call.batched ? "in a batch" : call.concurrency > 1 && `${call.concurrency} at once`,
    call.finish_reason && `finish: ${call.finish_reason}`,
  ].filter(Boolean).join(" · ");
}

function callOf(call, grades, hasReplay) {
  const { state, question, messages = [], prompt, context, continuations, texts, ...rest } = call.request;
  delete rest.images;
  const pictures = call.images.map((sha256, place) => {
    if (hasReplay && !document.getElementById(`picture-${sha256}`)) return null;
    return pictureOf(sha256, place === call.images.length - 1 ? grades : []);
  });
  return [
    pictures,
    block("State", state),
    block("Question", question?.instructions),
    messages.map(messageOf),
    block("Prompt", prompt ?? context),
    (continuations ?? texts) && likelihoodsOf(continuations ?? texts, call.likelihoods),
    block("Thinking", call.reasoning, "reply"),
    block("Reply", call.reply === "" && !call.tool_calls ? "(empty)" : call.reply, "reply"),
    block("Tool calls", toolCallsOf(call.tool_calls), "reply"),
    question && optionsOf(call),
    question && !call.probabilities && block("Reply", call.choice, "reply"),
    block("Error", call.error),
    call.fault && make("p", "why bad", call.fault),
    make("p", "muted figures", figuresOf(call)),
    folded("The prompt as rendered", call.prompt),
    Object.keys(rest).length > 0 && folded("Tools, schema and limits", rest),
  ];
}

const hasFailed = (call) => Boolean(call.fault || (call.error && !call.recovered));

// Where no one call is at fault, as when one is missing, the verdict came after the last.
function transcriptOf(calls, row) {
  const isAtEnd = ["wrong", "error"].includes(row.outcome) && !calls.some(hasFailed);
  return make("div", "transcript", calls.map((call, place) => {
    const isLast = isAtEnd && place === calls.length - 1;
    const mark = hasFailed(call) ? "this call failed" : isLast && "the case failed after this call";
    const isAnew = place > 0 && !call.continues;
    return make("div", mark ? "call bad failed" : "call",
      make("p", "", make("b", "", `Call ${place + 1} of ${calls.length}`), " ", isAnew && chip("quiet", "starts anew"), mark && chip("bad", mark)),
      callOf(isLast ? { ...call, fault: row.message } : call, []));
  }));
}

// One step at a time, so that an episode of hundreds of calls stays small.
function stepper(steps, word, stepMs, show, first = 0) {
  const slider = Object.assign(make("input"), { type: "range", min: 0, max: steps - 1, value: 0, ariaLabel: word });
  const place = make("output");
  let timer = null;
  function go(step) {
    slider.value = step;
    place.textContent = `${word} ${+slider.value + 1} of ${steps}`;
    show(+slider.value);
  }
  function toggle() {
    timer = timer ? clearInterval(timer) : setInterval(advance, stepMs);
    play.textContent = timer ? "Pause" : "Play";
    if (timer && +slider.value === steps - 1) go(0);
  }
  const advance = () => (slider.isConnected && +slider.value < steps - 1 ? go(+slider.value + 1) : toggle());
  const play = button("Play", toggle);
  slider.oninput = () => go(slider.value);
  go(first);
  const next = button("Next", () => go(+slider.value + 1));
  return make("div", "stepper", stepMs ? play : next, slider, place);
}

function stepsOf(row, number) {
  const replay = replayOf(number);
  const own = row.calls.filter((call) => !call.rotation);
  const isInStep = replay?.steps === own.length;
  const calls = isInStep ? own : row.calls;
  const shown = make("div");
  function show(step) {
    // A picture's marks are those of the row's only grade.
    const grades = row.grades?.length === 1 ? row.grades : [];
    const mark = calls.length > 1 && hasFailed(calls[step]) && make("p", "", chip("bad", "this call failed"));
    shown.replaceChildren(make("div", mark ? "call bad failed" : "", mark, callOf(calls[step], grades, isInStep)));
    if (isInStep) replay.show(step);
  }
  if (calls.length === 1) show(0);
  const isEpisode = row.outcome === "measured" && own.length > 10 && own[0].verb === "decide";
  return [
    replay?.canvas,
    replay && !isInStep && stepper(replay.steps, "Frame", replay.stepMs, replay.show),
    !replay && isEpisode && notAtHand("A replay (--doom-video)"),
    calls.length > 1 && stepper(calls.length, "Call", isInStep ? replay.stepMs : 0, show, Math.max(calls.findIndex(hasFailed), 0)),
    shown,
  ];
}

function callsOf(row, number) {
  if (row.conversation) return [transcriptOf(row.conversation, row), fold("What the layers asked the model", stepsOf(row, number))];
  return row.calls.some((call) => call.continues) ? transcriptOf(row.calls, row) : stepsOf(row, number);
}

function attemptOf(row, number, heading) {
  const slices = Object.entries(row.slices ?? {}).map(([name, value]) => `${name}: ${value}`);
  const score = Number.isFinite(row.score) && (row.outcome === "measured" || row.score % 1) && `score ${figure(row.score)}`;
  const quiet = [row.reason, score, ...slices].filter(Boolean).map((text) => chip("quiet", text));
  const all = row.grades ?? [];
  const kept = { grades: row.grades?.map((grade) => without(grade, "sheets")), parity: row.parity, facts: row.facts, steps: row.steps, contention: row.contention };
  // A conversation's answers are in its transcript, so only a gold that was missed is news.
  const isTalk = (row.conversation ?? row.calls).some((call) => call.continues);
  const grades = (isTalk ? all.filter((grade) => !grade.correct && isGiven(grade.gold)) : all).slice(-MOST_GRADES);
  // A table says what the message does, and more clearly.
  const isInTable = row.reason === "mismatch" && all.length === 1 && all[0].sheets;
  return make("div", "attempt",
    make("p", "", heading, " ", chip(row.outcome, row.outcome), quiet, row.contention?.noisy && chip("warning", "NOISY"),
      all.some((grade) => grade.format_valid === false) && chip("warning", "not JSON alone, or off the schema")),
    row.message && !isInTable && make("p", `why ${row.outcome}`, row.message),
    row.parity?.message && make("p", "why bad", row.parity.message),
    grades.map(gradeOf),
    !row.parity?.message && block("The baseline's answer", row.baseline),
    isInTable && folded("The grader's reason", row.message),
    callsOf(row, number),
    Object.values(kept).some(isGiven) && folded("Everything that the grader kept", kept),
  );
}
