// The rubric: its items with their keys, and the form that adds or modifies one.
"use strict";

const ITEM_KEYS = [..."1234567890qwertyuiop"];
const itemForm = $("#item-form");
let rubric = { items: [], counts_down: false, points: 0 };
let editing = null; // { was, id }, while the form is open
let choosing = null; // what to do with the item whose key comes next

// Not every reply counts the items' uses. In between, this page counts its own marks.
function showRubric(reply, gained = () => 0) {
  const usesOf = (id) => (rubric.items.find((item) => item.id === id)?.uses ?? 0) + gained(id);
  const items = reply.items.map((item) => ({ ...item, uses: item.uses ?? Math.max(usesOf(item.id), 0) }));
  const latest = { ...reply, items };
  if (!same(latest, rubric)) {
    rubric = latest;
    const focused = $$("#items button").indexOf(document.activeElement);
    $("#items").replaceChildren(...rubric.items.map(rowOf));
    $$("#items button")[focused]?.focus();
  }
  $("#points").textContent = number(rubric.points);
  $("#direction").textContent = rubric.counts_down ? `Down from ${number(rubric.points)}` : "Up from 0";
}

function rowOf(item, position) {
  const row = $("#item").content.firstElementChild.cloneNode(true);
  const isGood = item.points > 0 || (item.points === 0 && rubric.counts_down);
  row.className = isGood ? "good" : "bad";
  $("kbd", row).textContent = ITEM_KEYS[position]?.toUpperCase() ?? "·";
  $("b", row).textContent = item.points ? signed(item.points) : "0";
  $(".prose", row).innerHTML = item.html;
  $(".tick", row).onclick = () => allowed() && useItem(item);
  Object.assign($(".uses", row), {
    textContent: item.uses,
    title: `Look through the ${counted(item.uses, "answer")} with this item`,
    onclick: () => allowed() && lookThrough(item),
  });
  return row;
}

function showTicks(ids) {
  $$("#items .tick").forEach((tick, position) => {
    const { id } = rubric.items[position];
    tick.setAttribute("aria-checked", ids.includes(id));
    tick.classList.toggle("as-last", !ids.length && Boolean(last?.items.includes(id)));
  });
}

function choose(action, prompt) {
  choosing = rubric.items.length ? action : null;
  $("#items").classList.toggle("choosing", Boolean(choosing));
  if (action) toast(choosing ? prompt : "The rubric has no items yet.");
}

function useItem(item) {
  const action = choosing ?? toggle;
  if (choosing) toast("");
  choose(null);
  action(item);
}

function toggle(item) {
  if (!mark) return;
  const ids = new Set(mark.draft.items);
  if (ids.has(item.id)) ids.delete(item.id);
  else ids.add(item.id);
  const items = rubric.items.map((each) => each.id).filter((id) => ids.has(id));
  decide({ items, adjustment: items.length ? mark.draft.adjustment : 0, score: null, waits: false });
  $$("#items li")[rubric.items.findIndex((each) => each.id === item.id)]?.scrollIntoView({ block: "nearest" });
}

function openItemForm(item) {
  const was = item ? { id: item.id, points: item.points, comment: item.comment } : null;
  editing = { was, id: item?.id ?? newId() };
  const sign = rubric.items.length && rubric.counts_down ? "-" : "";
  itemForm.points.value = item ? number(item.points) : sign;
  itemForm.points.placeholder = rubric.items.length ? "+1" : "-1";
  itemForm.comment.value = item?.comment ?? "";
  Object.assign(itemForm.elements.remove, { hidden: !item, textContent: "Remove" });
  noteOnItem(item
    ? `This changes all ${counted(item.uses, "answer")} with the item.`
    : "Points, a space, then the comment. A minus takes points off.");
  itemForm.hidden = false;
  itemForm.points.focus();
  if (item) itemForm.points.select();
}

function noteOnItem(text, isTrouble = false) {
  $("#item-note").textContent = text;
  $("#item-note").className = isTrouble ? "note bad small" : "soft small";
}

function closeItemForm() {
  editing = null;
  itemForm.hidden = true;
  $("#paper").focus();
}

// Throws if the change is not saved.
async function changeRubric(change) {
  if (mark && !(await mark.save())) throw new Failure("This answer's mark is not saved yet.", false);
  const reply = await ask("rubric", { cell, ...change });
  showRubric(reply.rubric);
  if (change.was || "counts_down" in change) {
    toast(`Saved. That changed the score of ${counted(reply.changed, "answer")}.`);
    await show("here");
  }
}

async function submitItem(wanted) {
  const { was } = editing;
  try {
    await exclusively(() => changeRubric({ was, wanted }));
  } catch (failure) {
    const stored = await exclusively(pulse).then(() => rubric.items.find((it) => it.id === editing.id));
    // Having seen what another marker made of it, this marker may save over it.
    editing.was = stored ? { id: stored.id, points: stored.points, comment: stored.comment } : null;
    return noteOnItem(`Not saved. ${failure.message}`, true);
  }
  closeItemForm();
  if (was && wanted) undoable.push({ rubric: { was: wanted, wanted: was } });
  if (!was) toggle(wanted);
}

itemForm.onsubmit = (event) => {
  event.preventDefault();
  const points = parsed(itemForm.points.value), comment = itemForm.comment.value.trim();
  if (points === null || Number.isNaN(points)) {
    noteOnItem("Give the points as a number, such as -1, +0.5 or 0.", true);
    itemForm.points.select();
  } else if (!comment) {
    itemForm.comment.focus();
  } else if (!isBusy) {
    submitItem({ id: editing.id, points, comment });
  }
};

itemForm.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") closeItemForm();
  else if (event.key === " " && event.target === itemForm.points) itemForm.comment.focus();
  else if (event.key === "Enter" && !event.shiftKey && event.target === itemForm.comment) itemForm.requestSubmit();
  else return;
  event.preventDefault();
};

// The form offers a minus where the rubric counts down. A sign that is typed replaces it.
itemForm.points.oninput = () => {
  itemForm.points.value = itemForm.points.value.replace(/^-(?=[-+])/, "");
};
itemForm.cancel.onclick = closeItemForm;

itemForm.elements.remove.onclick = ({ target }) => {
  if (target.textContent === "Remove") {
    target.textContent = "Remove it";
    const effect = "Those with no other item will need marking again. This cannot be undone.";
    return noteOnItem(`Every answer will lose this item. ${effect}`, true);
  }
  if (!isBusy) submitItem(null);
};

async function turnRubric() {
  const counts_down = !rubric.counts_down;
  if (rubric.items.length && !confirm("This changes the score of every answer that has an item. Go on?")) return;
  await changeRubric({ counts_down });
  undoable.push({ rubric: { counts_down: !counts_down } });
}
