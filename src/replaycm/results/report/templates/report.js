"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Let the table's headings reorder `rows`, each with a `values` array, and then call `draw`.
function sortByHeadings(table, rows, draw) {
  const headings = [...table.tHead.lastElementChild.cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((first, second) => {
        const [a, b] = [first.values[column], second.values[column]];
        if (typeof a === "string") return sign * collator.compare(a, b);
        return Number.isNaN(a) - Number.isNaN(b) || sign * (a - b); // blanks stay last
      });
      draw();
    });
  });
}

function sortInPlace(table) {
  const valueOf = (cell) =>
    cell.classList.contains("n") ? parseFloat(cell.textContent.replaceAll(",", "")) : cell.textContent;
  const rows = [...table.tBodies[0].rows].map((element) => ({ element, values: [...element.cells].map(valueOf) }));
  sortByHeadings(table, rows, () => table.tBodies[0].append(...rows.map((row) => row.element)));
}

// Twelve streams make 8,000 systems, so only the first rows are ever in the document.
function showEverySystem() {
  const byId = (id) => document.getElementById(id);
  const wordsOf = (text) => text.toLowerCase().split(/[\s+_-]+/);
  const data = JSON.parse(byId("systems-data").textContent);
  const table = byId("every-system");
  const rows = data.rows.map(([kind, mask, ...figures]) => {
    const streams = data.streams.filter((_, place) => (mask >> place) & 1);
    const name = `${data.kinds[kind]}-${streams.join("+")}`;
    return { values: [name, ...figures], words: wordsOf(name) };
  });
  let limit = 20;

  function addRow([name, ...figures]) {
    const row = table.tBodies[0].insertRow();
    const cell = row.insertCell();
    name.split(/(?<=\+)/).forEach((part) => cell.append(part, document.createElement("wbr")));
    if (name === data.selected) cell.append(` (${data.how_selected})`);
    cell.classList.toggle("long", name.length > Number(table.dataset.longName));
    row.classList.toggle("highlight", name === data.selected);
    figures.forEach((figure, place) => {
      const decimals = data.decimals[place];
      Object.assign(row.insertCell(), { className: "n", textContent: (figure / 10 ** decimals).toFixed(decimals) });
    });
  }

  function draw() {
    const typed = wordsOf(byId("filter").value);
    const matching = rows.filter((row) => typed.every((start) => row.words.some((word) => word.startsWith(start))));
    table.tBodies[0].replaceChildren();
    matching.slice(0, limit).forEach((row) => addRow(row.values));
    byId("count").textContent = `${Math.min(limit, matching.length)} of ${matching.length.toLocaleString("en")} shown`;
    byId("more").hidden = matching.length <= limit;
  }

  sortByHeadings(table, rows, draw);
  byId("filter").addEventListener("input", draw);
  // On going back, the browser refills the box without an input event, and may do so just after this one.
  addEventListener("pageshow", () => setTimeout(draw));
  byId("more").addEventListener("click", () => {
    limit *= 4;
    draw();
  });
  draw();
}

// For browsers in which a style sheet cannot open these.
function openForPrinting() {
  const closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
}

addEventListener("beforeprint", openForPrinting);
document.querySelectorAll("table.sortable").forEach(sortInPlace);
showEverySystem();
