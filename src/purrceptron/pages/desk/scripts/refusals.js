// A mark that the server would not take: show what is there now, and let the marker choose.
"use strict";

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
