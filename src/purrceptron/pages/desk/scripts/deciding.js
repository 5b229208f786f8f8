// Change the mark of the answer that is shown, undo that, and move on to another.
"use strict";

const TYPING_MS = 500;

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
