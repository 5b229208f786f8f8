// One question: show an answer, take the marker's keys, and move on.
"use strict";

const PULSE_MS = 10_000, IDLE_MS = 600_000, TYPING_MS = 500;
const tab = (sessionStorage.tab ??= newId());
const visited = [], finished = []; // answers' ids, and the times of marks
let undoable = [];
let mark = null; // of the answer that is shown
let refused = null; // a mark that the server would not take, until the marker chooses
let last = null; // the decision on the answer before, for "Same as last"
let filter = null; // the item whose answers are being looked through
let sentences = { before: new Set(), now: new Set() };
let isBusy = false, lastKeyAt = Date.now();

// While an answer is on its way, no key may land on the one before.
async function exclusively(action) {
  isBusy = true;
  $("#desk").setAttribute("aria-busy", true);
  try {
    return await action();
  } finally {
    isBusy = false;
    $("#desk").setAttribute("aria-busy", false);
  }
}

function allowed() {
  if (refused) toast("First choose what to do with the mark that was not saved.");
  return !isBusy && !refused;
}

const attempt = (action) =>
  exclusively(action).catch((failure) => showTrouble("That did not work", failure.message));

// Showing

async function show(to, start = mark?.id ?? "", more = {}) {
  const reply = await ask("move", { cell, tab, to, start, having: filter?.id ?? "", ...more });
  if (!refused) clearTrouble();
  showState(reply);
  if (!reply.answer && to !== "unmarked") return false;
  const isAnother = reply.answer?.id !== mark?.id;
  mark = reply.answer && new Mark(reply.answer);
  history.replaceState(null, "", `#${mark?.id ?? ""}`);
  $("#desk").classList.toggle("empty", !mark);
  $("#desk").dataset.answer = mark?.id ?? "";
  Object.assign($("#answer"), { hidden: !mark, innerHTML: mark?.html ?? "" });
  $("#done").hidden = Boolean(mark);
  $("#open-at").hidden = !reply.open_at;
  $("#open-at").textContent = `${reply.open_at} has this answer open.`;
  $("#comment").value = mark?.draft.comment ?? "";
  if (isAnother) $("#paper").scrollTop = 0;
  const before = isAnother ? sentences.now : sentences.before;
  sentences = { before, now: showNovelty($("#answer .written"), before) };
  if (!editing) $("#paper").focus({ preventScroll: !isAnother });
  showMark();
  return Boolean(mark);
}

function showState(state) {
  showRubric(state.rubric);
  const done = state.total - state.waiting;
  Object.assign($("#progress"), { max: state.total || 1, value: done });
  $("#count").textContent = `${done} of ${state.total} marked${timeLeft(state)}`;
  $("#others").textContent = state.others.length ? `· with ${state.others.join(", ")}` : "";
  $("#done h2").textContent = state.waiting ? "Nothing is left for you" : "Every answer is marked";
  Object.assign($("#still-open"), {
    hidden: !state.waiting,
    textContent: `Other markers have the last ${counted(state.waiting, "answer")} open. Enter looks again.`,
  });
  Object.assign($("#left-out"), {
    hidden: !state.left_out,
    textContent: `${counted(state.left_out, "submission")} could not be shown here. See the review queue.`,
  });
}

function timeLeft(state) {
  const gaps = finished.slice(-21).map((time, n, times) => time - times[n - 1]).slice(1);
  if (gaps.length < 5 || !state.to_read) return "";
  const usual = gaps.sort((a, b) => a - b)[gaps.length >> 1];
  const minutes = (usual * state.to_read) / (state.others.length + 1) / 60_000;
  return ` · about ${Math.ceil(minutes)} min left`;
}

function showMark() {
  showTicks(mark?.draft.items ?? []);
  $("#same").textContent = last ? `Same: ${number(scoreOf(last, rubric) ?? 0)}` : "Same as last";
  $("#keep").hidden = !mark?.draft.waits;
  if (!mark) return;
  const { draft, failure, isSaved } = mark;
  const score = isSaved ? mark.mark : scoreOf(draft, rubric);
  if (document.activeElement !== $("#score")) $("#score").value = score === null ? "" : number(score);
  $("#score").placeholder = mark.auto === null ? "–" : number(mark.auto);
  let [tone, text] = ["good", "Saved"];
  if (failure || refused) [tone, text] = ["bad", "Not saved"];
  else if (!isSaved) [tone, text] = ["wait", "Saving…"];
  else if (draft.waits) [tone, text] = ["bad", "To review"];
  else if (score === null) [tone, text] = ["idle", mark.auto === null ? "Not marked" : "Blank"];
  Object.assign($("#saved"), { className: `pill ${tone}`, textContent: text });
  const notes = [
    draft.adjustment && `${signed(draft.adjustment)} adjusted`,
    draft.extra && `${signed(draft.extra)} extra credit`,
    mark.mark !== null && (mark.marker ? `by ${mark.marker}` : "given outside the desk"),
  ];
  $("#given").textContent = notes.filter(Boolean).join(" · ");
  $("#given").title = mark.time ? new Date(mark.time).toLocaleString() : "";
  const hasMarkup = /[$*_`#]/.test(mark.decision.comment);
  $("#comment-preview").innerHTML = hasMarkup ? mark.comment_html ?? "" : "";
}

function setFilter(item) {
  filter = item;
  $("#filter").hidden = !item;
  $("#filter").textContent = `Only answers with “${item?.comment}”. [ and ] move; Esc ends this.`;
}

// Marking

function decide(change, isTyping = false) {
  if (!mark) return;
  const before = mark.draft, after = { ...before, ...change }, latest = undoable.at(-1);
  if (same(before, after)) return;
  // One stretch of typing is one step to undo.
  if (isTyping && latest?.isTyping && latest.id === mark.id) latest.after = after;
  else undoable.push({ id: mark.id, seen: mark.seen, before, after, isTyping });
  const changed = mark;
  changed.set(after);
  clearTimeout(decide.timer);
  decide.timer = setTimeout(() => changed.save(), isTyping ? TYPING_MS : 0);
  showMark();
}

function sameAsLast() {
  if (!last) return toast("You have not marked an answer yet.");
  const { items, adjustment, score } = last;
  decide({ items, adjustment, score, waits: false });
}

// Leave the answer, but only once the server has its mark.
async function go(to, start) {
  if (mark && !(await mark.save())) return;
  const from = mark, hasMark = from && from.mark !== null && !from.decision.waits;
  if (hasMark) last = from.decision;
  if (hasMark && to === "unmarked") finished.push(Date.now());
  if (to === "unmarked") setFilter(null);
  const hasMoved = await show(to, start);
  if (from && to !== "here" && from.id !== mark?.id) visited.push(from.id);
  if (to === "unmarked" && hasMoved && from?.id === mark.id) toast("This is the last one left for you.");
  else if (to === "unmarked" && from && !hasMark && from.auto === null) toast("Skipped. It will come round again.");
  if (to !== "unmarked" && !hasMoved) toast("There are no more answers that way.");
}

async function back() {
  if (!visited.length) return toast("This is where you began. [ and ] look through all answers.");
  if (mark && !(await mark.save())) return;
  await show("here", visited.at(-1));
  visited.pop();
}

function lookThrough(item) {
  setFilter(item);
  attempt(() => go("following", ""));
}

async function undo() {
  const step = undoable.at(-1);
  if (!step) return toast("There is nothing to undo.");
  if (step.rubric) {
    await changeRubric(step.rubric).catch((failure) => {
      if (failure.isRefusal) undoable.pop();
      throw failure;
    });
    return undoable.pop();
  }
  if (mark && !(await mark.save())) return;
  undoable.pop();
  // Just the answers that it was given to, though others may have the same mark by now.
  const undone = new Mark({ id: step.id, seen: step.seen, decision: step.after });
  undone.set({ ...step.before });
  if (await saveElsewhere(undone)) {
    await show("here", step.id);
    toast("Undone.");
  }
}

// Trouble

// For a mark that is not on the screen. Nothing else can be done until it is saved or refused.
async function saveElsewhere(other) {
  while (!(await other.save()) && !other.failure?.isRefusal) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  return other.isSaved;
}

function described(decision) {
  const items = rubric.items.filter((item) => decision.items.includes(item.id));
  const score = scoreOf(decision, rubric), comments = [...items, decision].map((it) => it.comment);
  const said = comments.filter(Boolean).map((comment) => `“${comment}”`);
  return [score === null ? "no score" : counted(score, "point"), ...said].join("; ");
}

async function offerChoice(unsaved) {
  refused = unsaved;
  unsaved.isShown = null;
  unsaved.isShown = await show("here", unsaved.id, { refresh: true }).catch(() => false);
  const choice = $("#choice").content.cloneNode(true);
  if (!unsaved.isShown) $("[data-press=m]", choice).lastChild.data = " Try to open that answer again";
  showTrouble("Not saved", `${unsaved.failure.message} Yours was: ${described(unsaved.draft)}.`, choice);
}

function resolve(useMine) {
  const { draft, isShown } = refused;
  if (isShown === null) return; // the answer is still on its way
  if (useMine && !isShown) return offerChoice(refused);
  refused.forget();
  undoable = undoable.filter((step) => step.id !== refused.id);
  if (mark === refused) mark = null;
  refused = null;
  clearTrouble();
  if (!isShown) return attempt(() => show("unmarked"));
  if (useMine) {
    const items = draft.items.filter((id) => rubric.items.some((item) => item.id === id));
    decide({ ...draft, items });
    $("#comment").value = draft.comment;
  }
  showMark();
}

async function pulse() {
  try {
    showState(await ask("pulse", { cell, tab, start: mark?.id ?? "" }));
  } catch {
    return; // the next save or move says what is wrong
  }
  // Another marker may have changed an item that this answer has.
  if (mark?.isSaved && mark.draft.items.length && !mark.draft.waits) mark.mark = scoreOf(mark.draft, rubric);
  showMark();
}

// Keys

const next = () => attempt(() => go("unmarked"));
const KEYS = {
  enter: next,
  arrowright: next,
  arrowleft: () => attempt(back),
  "]": () => attempt(() => go("following")),
  "[": () => attempt(() => go("preceding")),
  a: () => openItemForm(null),
  m: () => choose(openItemForm, "Press the key of the item to modify."),
  "/": () => choose(lookThrough, "Press the key of the item to look for."),
  d: () => attempt(turnRubric),
  f: () => decide({ items: [], adjustment: 0, score: rubric.points, waits: false }),
  x: () => decide({ items: [], adjustment: 0, score: null, waits: false }),
  k: () => decide({ waits: false }),
  s: sameAsLast,
  g: () => mark && $("#score").select(),
  c: () => mark && $("#comment").focus(),
  z: () => attempt(undo),
  b: () => $("#answer .elsewhere summary")?.click(),
  v: () => mark && attempt(async () => (await mark.save()) && location.assign(mark.student)),
  escape: () => (editing ? closeItemForm() : setFilter(null)),
};

onKey = (key, event) => {
  const item = rubric.items[ITEM_KEYS.indexOf(key)];
  lastKeyAt = Date.now();
  if (refused && !isBusy && (key === "m" || key === "t")) resolve(key === "m");
  else if (!item && !KEYS[key]) return false;
  else if (event?.repeat || !allowed()) return true;
  else if (item) useItem(item);
  else {
    choose(null);
    KEYS[key]();
  }
  return true;
};

document.addEventListener("click", (event) => {
  const pressed = event.target.closest("[data-press]");
  // After a click of the mouse, Enter should mean "next" again.
  if (event.detail && event.target.closest("button") && !event.target.closest("form, header")) {
    if (!editing) $("#paper").focus({ preventScroll: true });
  }
  if (pressed) onKey(pressed.dataset.press);
});

for (const box of [$("#comment"), $("#score")]) {
  box.onbeforeinput = (event) => allowed() || event.preventDefault();
}

$("#comment").oninput = () => decide({ comment: $("#comment").value }, true);
$("#comment").onkeydown = (event) => {
  const goesOn = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (!goesOn && event.key !== "Escape") return;
  event.preventDefault();
  $("#paper").focus({ preventScroll: true });
  if (goesOn) onKey("enter");
};

// Whether the box held a score that could be taken.
function takeScore() {
  const score = parsed($("#score").value);
  if (Number.isNaN(score) || score < 0 || score > rubric.points) {
    toast(`A score here is from 0 to ${number(rubric.points)}.`);
    return false;
  }
  if (mark && score !== scoreOf(mark.draft, rubric)) decide(withScore(mark.draft, score, rubric));
  return true;
}

$("#score").onchange = () => allowed() && takeScore();
$("#score").onblur = () => showMark();
$("#score").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  if (event.key === "Enter" && !(allowed() && takeScore())) return $("#score").select();
  const score = mark && scoreOf(mark.draft, rubric);
  $("#score").value = score === null ? "" : number(score);
  $("#paper").focus({ preventScroll: true });
};

addEventListener("beforeunload", (event) => {
  if (refused || (mark && !mark.isSaved)) event.preventDefault();
});
addEventListener("pagehide", () => ask("leave", { tab }, { keepalive: true }).catch(() => {}));

async function begin() {
  await knowMarker();
  const refresh = true, start = location.hash.slice(1);
  if (!(start && (await show("here", start, { refresh })))) await show("unmarked", "", { refresh });
  for (const kept of Mark.kept()) {
    if (!(await saveElsewhere(kept))) break;
    await show("here", kept.id);
    toast("Saved the mark that was waiting in this browser.");
  }
}

// A desk that was left open lets go of its answer.
setInterval(() => !isBusy && Date.now() - lastKeyAt < IDLE_MS && pulse(), PULSE_MS);
attempt(begin);
