const price = document.getElementById("price");

function showMoney() {
  document.body.classList.toggle("has-price", price.valueAsNumber >= 0);
  for (const cell of document.querySelectorAll(".money")) {
    const amount = (cell.dataset.bytes / 1e9) * price.valueAsNumber;
    const digits = Math.abs(amount) >= 100 ? 0 : 2;
    const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    cell.textContent = amount > 0 && amount < 0.01 ? "<0.01" : amount.toLocaleString("en", format);
  }
}
price.addEventListener("input", showMoney);
showMoney();

const table = document.getElementById("patterns");
for (const button of table.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const numeric = heading.classList.contains("number");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
    const compare = numeric
      ? (a, b) => a.dataset.sort - b.dataset.sort
      : (a, b) => a.textContent.trim().localeCompare(b.textContent.trim());
    const rows = [...table.tBodies[0].rows];
    rows.sort((a, b) => compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex]) * (descending ? -1 : 1));
    table.tBodies[0].append(...rows);
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
  });
}

document.getElementById("copy")?.addEventListener("click", async (event) => {
  const rules = document.getElementById("rules");
  getSelection().selectAllChildren(rules);
  await navigator.clipboard.writeText(rules.textContent);
  event.target.textContent = "Copied";
});
