// One question: what its page knows, and how it shows an answer, its mark and the progress.
"use strict";

const tab = (sessionStorage.tab ??= newId());
const visited = []; // the ids of answers, to go back through
const finished = []; // the times at which answers were marked
let undoable = []; // changes of marks and of the rubric, the latest last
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
  const latest = finished.slice(-21);
  const gaps = latest.slice(1).map((time, position) => time - latest[position]);
  if (gaps.length < 5 || !state.to_read) return "";
  const usual = gaps.sort((a, b) => a - b)[Math.floor(gaps.length / 2)];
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
