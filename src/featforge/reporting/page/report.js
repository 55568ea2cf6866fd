// Sort a table by the heading that is clicked. Empty cells stay last.
document.addEventListener("click", event => {
  const heading = event.target.closest("thead th[scope=col]");
  if (!heading) return;
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("n");
  const was = heading.getAttribute("aria-sort");
  const rising = was ? was === "descending" : !numeric;
  const text = row => row.cells[heading.cellIndex].textContent.trim();
  const value = row => parseFloat(text(row).replace("\u2212", "-").replace(/[<,]/g, ""));
  const compare = (a, b) =>
    numeric ? value(a) - value(b) : text(a).localeCompare(text(b), "en", { numeric: true });
  const rows = [...body.rows];
  rows.sort((a, b) => !text(a) - !text(b) || (rising ? compare(a, b) : compare(b, a)) || 0);
  body.append(...rows);
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
});

// On a phone each cell stands beside its heading, and a tap enlarges a figure.
for (const table of document.querySelectorAll("table.plain")) {
  const headings = [...table.querySelectorAll("th[scope=col]")].map(cell => cell.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex];
}
for (const picture of document.querySelectorAll(".picture"))
  picture.querySelector("img").addEventListener("click", () => picture.classList.toggle("enlarged"));

// Say so wherever something is out of sight.
function mark(scroller) {
  const cut = scroller.scrollWidth > scroller.offsetWidth + 1;
  scroller.parentNode.classList.toggle("cut", cut);
  scroller.parentNode.classList.toggle("fits", !cut);
  pinHeadings();
}
const sizes = new ResizeObserver(changes => changes.forEach(({ target }) => mark(target.closest(".scroll"))));
for (const scroller of document.querySelectorAll(".scroll")) {
  sizes.observe(scroller);
  sizes.observe(scroller.firstElementChild);
}

// Headings stick by themselves, except inside a box that scrolls sideways.
function pinHeadings() {
  for (const head of document.querySelectorAll(".fits thead[style]")) head.removeAttribute("style");
  for (const head of document.querySelectorAll(".cut thead")) {
    const { top, height } = head.parentNode.getBoundingClientRect();
    // Even part of a pixel past the table's end would make its box scroll up and down.
    const room = Math.floor(height - head.getBoundingClientRect().height);
    head.style.translate = `0 ${Math.max(0, Math.min(-top, room))}px`;
  }
}
addEventListener("scroll", pinHeadings, { passive: true });

// Unfold the section that a link names.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  for (let fold = target; (fold = fold?.closest("details")); fold = fold.parentNode) fold.open = true;
  target?.scrollIntoView();
}
addEventListener("hashchange", reveal);
reveal();

// Paper can't be clicked.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], .whole)")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of folded) fold.open = false;
});
