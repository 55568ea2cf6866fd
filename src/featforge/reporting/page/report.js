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
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of folded) fold.open = false;
});
