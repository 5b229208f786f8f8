// A question's keys, buttons and boxes. It is the last of the page's scripts, and so starts it.
"use strict";

const PULSE_MS = 10_000, IDLE_MS = 600_000;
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
