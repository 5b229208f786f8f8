// One student: read their files, explain their tests, overrule a score, and release held work.
"use strict";

const student = { ...$("#student").dataset };
const withoutLimit = {};

// Show the page as it is now, but keep what is open, what is explained and what is being typed.
async function renew() {
  const response = await fetch(location, { headers: { "X-XSRFToken": settings.xsrf } });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!$("#summary", fresh)) throw new Failure("Load this page again.", false);
  const work = (page) => $("#summary", page).dataset.work;
  if (work(fresh) !== work(document)) throw new Failure("The work has changed. Load this page again.", true);
  $("#summary").replaceWith($("#summary", fresh));
  for (const summary of $$(".scored > summary")) {
    const latest = fresh.getElementById(summary.parentElement.id);
    if (latest) summary.replaceChildren(...$("summary", latest).childNodes);
  }
  for (const form of $$("form.overrule:not(.edited)")) {
    const latest = fresh.getElementById(form.id), hadFocus = form.contains(document.activeElement);
    if (!latest) continue;
    form.replaceWith(latest);
    if (hadFocus) latest.score.focus();
  }
  return fresh;
}

async function save(form) {
  const shown = JSON.parse(form.dataset.mark);
  const score = parsed(form.score.value), extra = parsed(form.extra.value) ?? 0;
  if (Number.isNaN(score) || Number.isNaN(extra)) throw new Failure("A score must be a number.", true);
  if (score < 0 || score > shown.rubric.points) {
    throw new Failure(`A score here is from 0 to ${number(shown.rubric.points)}.`, true);
  }
  const scored = withScore(shown.decision, score, shown.rubric);
  const wanted = { ...scored, extra, comment: form.comment.value };
  form.classList.add("edited");
  await knowMarker();
  try {
    await ask("save", { cell: shown.cell, seen: shown.seen, was: shown.decision, wanted });
  } catch (failure) {
    throw failure.isRefusal ? await withLatest(form, failure) : failure;
  }
  form.classList.remove("edited");
}

// After a conflict, say what is there now. Saving again then replaces it.
async function withLatest(form, failure) {
  const latest = (await renew()).getElementById(form.id);
  if (!latest || latest.dataset.mark === form.dataset.mark) return failure;
  form.dataset.mark = latest.dataset.mark;
  const comment = latest.comment.value ? `, with “${latest.comment.value}”` : "";
  const now = `It now has ${latest.score.value || "no score"}${comment}.`;
  return new Failure(`${failure.message} ${now} Save again to replace that with yours.`, true);
}

async function doing(action, done, failed) {
  try {
    await action();
  } catch (failure) {
    return showTrouble(failed, failure.message);
  }
  clearTrouble();
  await renew().catch(() => showTrouble(done, "Load this page again to see the new scores."));
  toast(done);
}

// A release cannot be undone, so one stray key must not make it.
function askAgain(button) {
  button.dataset.isSure = true;
  button.lastChild.data = " Once more, to release it";
}

async function release() {
  if ($("form.edited")) throw new Failure("A score below is changed and not saved. Save it first.", true);
  await knowMarker();
  await ask("release", { ...student, version: $("#summary").dataset.version });
}

async function explain(button) {
  button.disabled = true;
  toast("Running the tests again…");
  try {
    const { tests } = await ask("explain", student, withoutLimit);
    for (const place of $$("[data-evidence]")) place.innerHTML = tests[place.dataset.evidence] ?? "";
    const found = $$("[data-evidence]").filter((place) => place.children.length);
    found.forEach((place) => (place.closest("details").open = true));
    found[0]?.scrollIntoView({ block: "center" });
    toast(found.length ? "" : "No test that was attempted fails.");
  } catch (failure) {
    showTrouble("Not explained", failure.message);
  }
  button.disabled = false;
}

async function preview(details) {
  const place = $(".preview", details);
  if (!details.open || place.children.length) return;
  try {
    place.innerHTML = (await ask("preview", { ...student, name: details.dataset.file })).html;
  } catch (failure) {
    showTrouble("The file was not read", failure.message);
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".overrule")) return;
  event.preventDefault();
  doing(() => save(event.target), "Saved.", "Not saved");
});
document.addEventListener("input", ({ target }) => target.closest(".overrule")?.classList.add("edited"));
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
document.addEventListener("click", ({ target }) => {
  const releasing = target.closest("#release");
  if (releasing?.dataset.isSure) doing(release, "Released. L goes back to the list.", "Not released");
  else if (releasing) askAgain(releasing);
  if (target.closest("#explain")) explain(target.closest("#explain"));
});
$$("[data-file]").forEach((details) => (details.ontoggle = () => preview(details)));
addEventListener("beforeunload", (event) => $("form.edited") && event.preventDefault());
