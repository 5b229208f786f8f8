// Find a student in the class. The list shows some at a time, and asks for their totals.
"use strict";

const AT_A_TIME = 50;
const { lesson } = $("#everyone").dataset;
const plain = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();
const people = JSON.parse($("#everyone").dataset.people).map((person) => ({
  ...person,
  text: plain([person.student, person.name, person.email, person.alias].join(" ")),
  total: null, // as HTML, once the server has given it
}));
let shown = [], isAsking = false;

function showPeople(count) {
  const words = plain($("#find").value).split(/\s+/).filter(Boolean);
  const found = people.filter((person) => words.every((word) => person.text.includes(word)));
  // The id "s1" is also a part of "s10", "s11" and so on.
  const isTyped = (person) => person.student === $("#find").value.trim();
  found.sort((first, second) => isTyped(second) - isTyped(first));
  shown = found.slice(0, count);
  $("#everyone").replaceChildren(...shown.map(rowOf));
  $("#everyone").classList.toggle("named", words.length > 0);
  $("#more").hidden = shown.length === found.length;
  $("#more").textContent = `Show more: ${found.length - shown.length} are left`;
  showTotals();
}

function rowOf(person) {
  const row = $("#person").content.firstElementChild.cloneNode(true);
  row.href = `student?${new URLSearchParams({ lesson, id: person.submission })}`;
  $(".alias", row).textContent = person.alias;
  $(".name", row).textContent = person.name;
  return row;
}

// One request at a time, however fast a name is typed.
async function showTotals() {
  $$("#everyone .standing").forEach((place, position) => (place.innerHTML = shown[position].total));
  const due = shown.filter((person) => person.total === null);
  if (isAsking || !due.length) return;
  isAsking = true;
  try {
    const reply = await ask("totals", { lesson, students: due.map((person) => person.student) });
    for (const person of due) person.total = reply.totals[person.student] ?? "";
    if (reply.has_ungraded) $("#ungraded").hidden = false;
  } catch (failure) {
    return showTrouble("The totals were not read", failure.message);
  } finally {
    isAsking = false;
  }
  clearTrouble();
  showTotals();
}

$("#find").oninput = () => showPeople(AT_A_TIME);

$("#find").onkeydown = (event) => {
  const first = $("#everyone a");
  if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter") first.click();
  else first.focus();
};

$("#more").onclick = () => {
  const before = shown.length;
  showPeople(before + AT_A_TIME);
  $$("#everyone a")[before].focus();
};

showPeople(AT_A_TIME);
