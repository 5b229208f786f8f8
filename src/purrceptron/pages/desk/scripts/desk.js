// What every page of the desk has: requests, messages, names and the marker.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const settings = JSON.parse(document.body.dataset.settings);
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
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

// A page that the browser kept for its Back button would show old scores.
addEventListener("pageshow", (event) => event.persisted && location.reload());
