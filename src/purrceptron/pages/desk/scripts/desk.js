// What every page of the desk has: requests, keys, messages, names and the marker.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const settings = JSON.parse(document.body.dataset.settings);
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const number = (value) => String(Math.round(value * 1e6) / 1e6);
const signed = (value) => (value < 0 ? `−${number(-value)}` : `+${number(value)}`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// The token has done its work, and should not stay in the address bar.
{
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

class Failure extends Error {
  // A refusal is final. After any other failure, the same request may work later.
  constructor(message, isRefusal) {
    super(message);
    this.isRefusal = isRefusal;
  }
}

async function ask(action, body, options = { signal: AbortSignal.timeout(60_000) }) {
  let response, reply;
  try {
    response = await fetch(`api/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-XSRFToken": settings.xsrf },
      body: JSON.stringify({ marker: markerName(), ...body }),
      ...options,
    });
    const isJson = response.headers.get("Content-Type") === "application/json";
    reply = isJson ? await response.json() : null;
  } catch {
    throw new Failure("The server does not answer. Start `purrceptron mark` again.", false);
  }
  if (response.ok && reply) return reply;
  if (reply?.problem) throw new Failure(reply.problem, response.status < 500);
  if (response.status === 403) {
    throw new Failure("You are logged out. Open the server's address, then reload this.", false);
  }
  throw new Failure(`The server failed (${response.status}). Its terminal says why.`, false);
}

// Messages

function showTrouble(title, text, ...more) {
  const heading = Object.assign(document.createElement("b"), { textContent: title });
  const parts = text.split("`").map((part, position) =>
    position % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part);
  $("#trouble").replaceChildren(heading, ...parts, ...more);
  $("#trouble").hidden = false;
}

function clearTrouble() {
  $("#trouble").hidden = true;
}

function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => ($("#toast").textContent = ""), 3500);
}

// Scores. The server works them out for itself; these are for showing and typing.

// Null for an empty box, and NaN for anything but a number.
function parsed(text) {
  const plain = text.trim().replace("−", "-").replace(",", ".");
  if (!plain) return null;
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

function sumOfItems(decision, rubric) {
  const items = rubric.items.filter((item) => decision.items.includes(item.id));
  return items.reduce((sum, item) => sum + item.points, rubric.counts_down ? rubric.points : 0);
}

function scoreOf(decision, rubric) {
  if (!decision.items.length) return decision.score;
  return Math.min(Math.max(sumOfItems(decision, rubric) + decision.adjustment, 0), rubric.points);
}

// With items, a typed score becomes an adjustment, so that editing them still reaches it.
function withScore(decision, score, rubric) {
  if (score === null || !decision.items.length) {
    return { ...decision, items: [], adjustment: 0, score, waits: false };
  }
  const plain = { ...decision, adjustment: 0, waits: false };
  if (scoreOf(plain, rubric) === score) return plain;
  return { ...plain, adjustment: Number(number(score - sumOfItems(decision, rubric))) };
}

// Who is marking

function markerName() {
  return settings.login || sessionStorage.marker || localStorage["purrceptron:marker"] || "";
}

function askMarker() {
  const dialog = $("#who"), form = $("form", dialog);
  form.marker.value = markerName() || settings.suggested;
  dialog.showModal();
  form.marker.select();
  dialog.onclose = () => markerName() || askMarker().then(dialog.resolve);
  return new Promise((resolve) => {
    dialog.resolve = resolve;
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.marker = localStorage["purrceptron:marker"] = form.marker.value.trim();
      dialog.close();
      showMarker();
      resolve();
    };
  });
}

async function knowMarker() {
  if (!markerName()) await askMarker();
}

function showMarker() {
  Object.assign($("#marker"), { textContent: markerName(), hidden: !markerName() });
  $("#marker").disabled = Boolean(settings.login);
}

function showNames() {
  const areShown = sessionStorage.names === "shown";
  document.body.classList.toggle("named", areShown);
  $("#names").setAttribute("aria-pressed", areShown);
}

$("#names").onclick = () => {
  sessionStorage.names = sessionStorage.names === "shown" ? "" : "shown";
  showNames();
};
$("#marker").onclick = askMarker;
$("#show-keys").onclick = () => $("#keys").showModal();
$("#keys").onclick = () => $("#keys").close();
showNames();
showMarker();

// Keys. An element with data-key is pressed by that key, and one with data-stop is on the way of
// the arrows. A page may take keys first, in `onKey`.

let onKey = () => false;

function keyOf(event) {
  // Some layouts have other signs on the digits' keys. With Shift, those signs are meant.
  const digit = !event.shiftKey && !event.altKey && /^Digit(\d)$/.exec(event.code);
  return digit && !event.getModifierState("AltGraph") ? digit[1] : event.key.toLowerCase();
}

function step(by) {
  const stops = $$("[data-stop]:not([hidden])").filter((each) => each.checkVisibility());
  const here = stops.indexOf(document.activeElement);
  stops[here < 0 ? 0 : here + by]?.focus();
  return stops.length > 0;
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || $("dialog[open]")) return;
  const key = keyOf(event), target = event.target;
  // Some layouts need Alt, or Ctrl and Alt, for a bracket.
  const isBracket = event.altKey && "[]".includes(key);
  const hasModifier = (event.ctrlKey || event.metaKey || event.altKey) && !isBracket;
  const arrow = { arrowdown: 1, arrowup: -1 }[key];
  if (arrow && !hasModifier && !target.matches("textarea") && step(arrow)) {
    event.preventDefault();
  } else if (target.matches("input, textarea")) {
    if (key === "escape") target.blur();
  } else if (hasModifier && key !== "z") {
    return;
  } else if (["enter", " "].includes(key) && target.matches("a, button, summary")) {
    return;
  } else if (onKey(key, event)) {
    event.preventDefault();
  } else {
    const element = $$("[data-key]").find((each) => each.dataset.key === key);
    if (!element || event.repeat || !element.checkVisibility()) return;
    event.preventDefault();
    element.matches("input") ? element.focus() : element.click();
  }
});

($("[data-first]") ?? $(".entry[data-stop]"))?.focus();
// A page that the browser kept for its Back button would show old scores.
addEventListener("pageshow", (event) => event.persisted && location.reload());
