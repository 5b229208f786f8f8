// Keys. An element with data-key is pressed by that key, and one with data-stop is on the way of
// the arrows. A page may take keys first, in `onKey`.
"use strict";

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
    if (element.matches("input")) element.focus();
    else element.click();
  }
});

($("[data-first]") ?? $(".entry[data-stop]"))?.focus();
