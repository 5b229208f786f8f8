// Similar answers come in a row, so point out the sentences that the last one did not have.
"use strict";

// Sentences, and lines of code. A whole one is new if any of it is: a lost "not" must be seen.
function sentencesIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), nodes = [];
  let text = "";
  while (walker.nextNode()) {
    nodes.push([text.length, walker.currentNode]);
    text += walker.currentNode.data;
  }
  const place = (offset) => {
    const [start, node] = nodes.findLast(([start]) => start <= offset);
    return [node, offset - start];
  };
  const pattern = $("pre.numbered", element) ? /.*\S/g : /\S.*?(?:[.?!](?=\s)|$)/gs;
  return [...text.matchAll(pattern)].map((found) => {
    const range = new Range();
    range.setStart(...place(found.index));
    range.setEnd(...place(found.index + found[0].length));
    return { text: found[0].trimEnd().replace(/(?<=\S)\s+/g, " "), range };
  });
}

// Gives this answer's sentences, to be passed in with the next.
function showNovelty(element, before) {
  CSS.highlights?.delete("new");
  const sentences = element?.textContent.length < 20_000 ? sentencesIn(element) : [];
  const fresh = sentences.filter((each) => !before.has(each.text));
  const length = (some) => some.reduce((sum, each) => sum + each.text.length, 0);
  const isAlike = sentences.length > 0 && length(fresh) <= (2 / 3) * length(sentences);
  const note = isAlike && CSS.highlights && $("#answer .novelty");
  if (note) {
    CSS.highlights.set("new", new Highlight(...fresh.map((each) => each.range)));
    const missing = [...before].filter((text) => !sentences.some((each) => each.text === text));
    const added = fresh.length ? `${counted(fresh.length, "new sentence")}, tinted` : "nothing new";
    note.textContent = `Like the one before: ${added}; ${missing.length || "none"} left out`;
  }
  return new Set(sentences.map((each) => each.text));
}
