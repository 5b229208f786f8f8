// Find a student in the class.
"use strict";

const plain = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();
const rows = $$("#everyone a").map((row) => [row, plain(`${row.dataset.find} ${row.textContent}`)]);

$("#find").oninput = () => {
  const words = plain($("#find").value).split(/\s+/).filter(Boolean);
  for (const [row, text] of rows) row.hidden = !words.every((word) => text.includes(word));
  $("#everyone").classList.toggle("named", words.length > 0);
};

$("#find").onkeydown = (event) => {
  const found = $("#everyone a:not([hidden])");
  if (!found || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  event.key === "Enter" ? found.click() : found.focus();
};
