// Get a mark to the server. Until the server has it, it is also kept in this browser.
"use strict";

const cell = $("#desk").dataset.cell;
const RETRY_MS = 1500;
const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

// One answer's mark: `decision` is what the server has, and `draft` is what the marker wants.
class Mark {
  constructor(answer, draft = answer.decision) {
    Object.assign(this, answer, { draft, failure: null, sending: null });
  }

  static prefix = `purrceptron:unsaved:${cell}:`;

  // Those that an earlier visit could not save.
  static kept() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(Mark.prefix));
    return keys.map((key) => JSON.parse(localStorage[key])).map((it) => new Mark(it, it.draft));
  }

  get isSaved() {
    return !this.sending && same(this.draft, this.decision);
  }

  set(draft) {
    this.draft = draft;
    const { id, seen, decision } = this;
    try {
      localStorage[Mark.prefix + id] = JSON.stringify({ id, seen, decision, draft });
    } catch {
      // The storage is full. The page still has the draft, and warns before it is closed.
    }
  }

  forget() {
    localStorage.removeItem(Mark.prefix + this.id);
  }

  // Resolves to whether the server now has the draft.
  async save() {
    clearTimeout(this.retry);
    if (!this.sending && !this.failure?.isRefusal) {
      this.sending = this.#send();
      showMark();
    }
    await this.sending;
    return this.isSaved;
  }

  async #send() {
    await null; // so that `sending` is set first
    try {
      // A request that failed may have arrived, so it is sent again before any later draft.
      while (this.unanswered || !same(this.draft, this.decision)) {
        const wanted = (this.unanswered ??= this.draft);
        const was = this.decision, count = Object.keys(this.seen).length;
        const reply = await ask("save", { cell, seen: this.seen, was, wanted });
        this.unanswered = null;
        Object.assign(this, reply.answer);
        // In place, since the undo list holds this object too.
        Object.assign(wanted, this.decision);
        this.set(this.draft);
        showRubric(reply.rubric, (id) => count * (wanted.items.includes(id) - was.items.includes(id)));
      }
      if (this.failure) clearTrouble();
      this.failure = null;
      this.forget();
    } catch (failure) {
      this.failure = failure;
      if (failure.isRefusal) {
        this.unanswered = null;
        await offerChoice(this);
      } else {
        showTrouble("Not saved yet", `${failure.message} This browser keeps your mark, and tries again.`);
        this.retry = setTimeout(() => this.save(), RETRY_MS);
      }
    }
    this.sending = null;
    showMark();
  }
}
