// Sorting the ranking by any column.

function sortBy(heading) {
  const descending = heading.getAttribute("aria-sort") === "ascending";
  for (const other of findAll("#ranking th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const sign = descending ? -1 : 1;
  function order(first, second) {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (heading.classList.contains("method")) return sign * a.textContent.localeCompare(b.textContent);
    // A row with no value goes last either way.
    const lacking = ("value" in b.dataset) - ("value" in a.dataset);
    return lacking || sign * (a.dataset.value - b.dataset.value) || first.dataset.method - second.dataset.method;
  }
  find("#ranking tbody").append(...findAll("#ranking tbody tr").sort(order));
}

for (const heading of findAll("#ranking th")) find("button", heading).onclick = () => sortBy(heading);
