// In a large class the answers take seconds to read, so the server starts on the likeliest question.
"use strict";

const likeliest = $("[data-cell][data-first]");
// If this fails, so does the question's own page, which says why.
if (likeliest) ask("prepare", { cell: likeliest.dataset.cell }).catch(() => {});
