// Scores. The server works them out for itself; these are for showing and typing.
"use strict";

const number = (value) => String(Math.round(value * 1e6) / 1e6);
const signed = (value) => (value < 0 ? `−${number(-value)}` : `+${number(value)}`);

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
