// One row in full: the verdict, then each call.

const isGiven = (value) => value !== undefined && value !== null && value !== "";
const chip = (tone, text) => make("span", `chip ${tone}`, text);
const MOST_TABLE_ROWS = 200;

function asText(value) {
  if (typeof value === "string") return value;
  const line = JSON.stringify(value);
  return line.length <= 80 ? line : JSON.stringify(value, null, 1);
}

function block(title, value) {
  if (!isGiven(value)) return null;
  return make("div", "", make("h4", "", title), Object.assign(make("pre", "", asText(value)), { tabIndex: 0 }));
}

function folded(title, value) {
  return isGiven(value) && make("details", "", make("summary", "", title), block("", value));
}

function tableOf(header, rows) {
  const line = (tag, cells) => make("tr", "", cells.map((cell) => make(tag, "", cell)));
  const shown = rows.slice(0, MOST_TABLE_ROWS).map((cells) => line("td", cells));
  const more = rows.length > shown.length && make("p", "muted", `and ${rows.length - shown.length} more`);
  return make("div", "scroll", make("table", "", line("th", header), shown), more);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

const FIELD_TONES = { right: "good", empty: "quiet" };

function fieldsOf(grade) {
  const answer = grade.fields && parsed(grade.answer);
  // Fields within objects and rows come with their values.
  const golds = Object(grade.compared ?? grade.gold);
  if (!answer || !Object.keys(grade.fields).every((name) => Object.hasOwn(golds, name))) return null;
  const cell = (value) => (value === undefined ? "–" : asText(value));
  // As for the grader, `Due date` stands for `due_date`.
  const fold = (key) => key.toLowerCase().replace(/[\s_-]+/g, " ").trim().replace(/\.$/, "");
  const others = Object.keys(answer).filter((key) => !Object.hasOwn(grade.fields, key));
  const given = (name) => answer[Object.hasOwn(answer, name) ? name : others.find((key) => fold(key) === fold(name))];
  const values = (name) => (grade.compared ? [golds[name]?.[1], golds[name]?.[2]] : [golds[name], given(name)]);
  const rows = Object.entries(grade.fields).map(([name, state]) => [
    name, ...values(name).map(cell), chip(FIELD_TONES[state] ?? "bad", asText(state)),
  ]);
  return make("div", "fields", tableOf(["field", "gold", "answer", ""], rows));
}

function gradeOf(grade) {
  const compared = [block("Gold", grade.gold ?? grade.expected), block("Answer", grade.answer)];
  return fieldsOf(grade) ?? make("div", "pair", compared);
}

function messageOf({ role, content, tool_calls }) {
  const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content;
  return [block(role === "user" ? "Prompt" : `Message: ${role}`, text), block("Its tool calls", tool_calls)];
}

function optionsOf(call, gold) {
  const { criteria } = call.request.question;
  const odds = call.probabilities ?? {};
  const said = { ...criteria };
  if (call.request.question.type === "noul") Object.assign(said, { yes: said.true, no: said.false });
  const names = call.probabilities ? Object.keys(odds) : Object.keys(criteria ?? {});
  const rows = names.map((name) => {
    const p = odds[name];
    const meter = Number.isFinite(p) && Object.assign(make("meter"), { value: p });
    return [
      [make("b", "", name), " ", Object.hasOwn(said, name) && make("small", "", asText(said[name] ?? ""))],
      meter ? make("span", "whole", meter, ` ${(100 * p).toFixed(1)}%`) : asText(p ?? ""),
      [name === gold && chip("good", "gold"), " ", name === call.answer && chip("", "chosen")],
    ];
  });
  return rows.length > 0 && tableOf(["option", "probability", ""], rows);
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
    call.continues && "continues the call before",
    ...known.map((name) => `${Math.round(call[name]).toLocaleString("en")} ${units[name]}`),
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
    make("p", "muted", figuresOf(call)),
    pictures,
    block("State", state),
    block("Question", question?.instructions),
    messages.map(messageOf),
    block("Prompt", prompt ?? context),
    (continuations ?? texts) && likelihoodsOf(continuations ?? texts, call.likelihoods),
    block("Thinking", call.reasoning),
    block("Reply", call.reply === "" && !call.tool_calls ? "(empty)" : call.reply),
    block("Tool calls", call.tool_calls),
    question && optionsOf(call, grades.length === 1 ? grades[0].gold : undefined),
    question && !call.probabilities && block("Reply", call.choice),
    block("Error", call.error),
    folded("The prompt as rendered", call.prompt),
    Object.keys(rest).length > 0 && folded("Tools, schema and limits", rest),
  ];
}

// One step at a time, so that an episode of hundreds of calls stays small.
function stepper(steps, word, stepMs, show) {
  const slider = Object.assign(make("input"), { type: "range", min: 0, max: steps - 1, value: 0, ariaLabel: word });
  const place = make("output");
  const button = (text, onclick) => Object.assign(make("button", "", text), { onclick });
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
  go(0);
  const next = button("Next", () => go(+slider.value + 1));
  return make("div", "stepper", stepMs ? play : next, slider, place);
}

function callsOf(row, number) {
  const replay = replayOf(number);
  const own = row.calls.filter((call) => !call.rotation);
  const isInStep = replay?.steps === own.length;
  const calls = isInStep ? own : row.calls;
  const shown = make("div");
  function show(step) {
    // Of several grades, none can be tied to a call.
    const grades = row.grades?.length === 1 ? row.grades : [];
    shown.replaceChildren(make("div", "", callOf(calls[step], grades, isInStep)));
    if (isInStep) replay.show(step);
  }
  if (calls.length === 1) show(0);
  const isEpisode = row.outcome === "measured" && own.length > 10 && own[0].verb === "decide";
  return [
    replay?.canvas,
    replay && !isInStep && stepper(replay.steps, "Frame", replay.stepMs, replay.show),
    !replay && isEpisode && notAtHand("A replay (--doom-video)"),
    calls.length > 1 && stepper(calls.length, "Call", isInStep ? replay.stepMs : 0, show),
    shown,
  ];
}

function attemptOf(row, number, heading) {
  const slices = Object.entries(row.slices ?? {}).map(([name, value]) => `${name}: ${value}`);
  const score = isGiven(row.score) && (row.outcome === "measured" || row.score % 1) && `score ${+row.score.toPrecision(6)}`;
  const quiet = [row.reason, score, ...slices].filter(Boolean).map((text) => chip("quiet", text));
  const kept = { grades: row.grades, parity: row.parity, facts: row.facts, steps: row.steps, contention: row.contention };
  const grades = (row.grades ?? []).slice(-MOST_TABLE_ROWS);
  // A table of fields says what the message does, and more clearly.
  const isInTable = row.reason === "mismatch" && grades.length === 1 && fieldsOf(grades[0]) !== null;
  const isMalformed = grades.some((grade) => grade.format_valid === false);
  return make("div", "attempt",
    make("p", "", heading, " ", chip(row.outcome, row.outcome), quiet, row.contention?.noisy && chip("warning", "NOISY"),
      isMalformed && chip("warning", "not JSON alone, or off the schema")),
    row.message && !isInTable && make("p", `why ${row.outcome}`, row.message),
    row.parity?.message && make("p", "why bad", row.parity.message),
    grades.map(gradeOf),
    isInTable && folded("The grader's reason", row.message),
    callsOf(row, number),
    Object.values(kept).some(isGiven) && folded("Everything that the grader kept", kept),
  );
}
