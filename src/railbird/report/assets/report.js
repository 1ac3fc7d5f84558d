// Draws a result's charts and sorts its tables, in a report and on the local page alike.

// `ast` has Vega interpret its expressions, so that the security policy need not allow eval.
const EMBEDDING = {
  actions: false,
  ast: true,
  defaultStyle: false,
  patch: (spec) => ({ ...spec, autosize: { type: "fit-x", contains: "padding", resize: true } }),
  renderer: "svg",
  tooltip: { disableDefaultStyle: true },
};
const collator = new Intl.Collator(undefined, { numeric: true });
const drawn = new WeakMap(); // From a .plot element to its specification and its Vega view.

/** Bring a result to life. Charts and sort orders carry over from the result that it replaces, if any. */
export async function present(root, previous = null) {
  const tables = previous?.querySelectorAll("table") ?? [];
  root.querySelectorAll("table").forEach((table, at) => makeSortable(table, tables[at]));

  const plots = [...(previous?.querySelectorAll(".plot") ?? [])];
  const figures = [...root.querySelectorAll("figure")];
  await Promise.all(figures.map((figure, at) => draw(figure, plots[at])));
  plots.filter((plot) => !plot.isConnected).forEach(discard);
}

/** Let go of a chart that has left the page. */
export function discard(plot) {
  resizer.unobserve(plot);
  drawn.get(plot)?.view.finalize();
}

async function draw(figure, old) {
  const { spec, datasets } = JSON.parse(figure.querySelector("script").textContent);
  const plot = old ?? figure.querySelector(".plot");
  if (old) figure.querySelector(".plot").replaceWith(old);

  const key = JSON.stringify(spec);
  const before = drawn.get(plot);
  if (before?.key === key) {
    // Compiling is the slow part, and new data needs none.
    for (const [name, rows] of Object.entries(datasets)) before.view.data(name, rows);
    await before.view.runAsync();
    return;
  }
  for (const menu of spec.params ?? []) {
    const picked = before?.menus.includes(menu.name) && before.view.signal(menu.name);
    if (menu.bind.options.includes(picked)) menu.value = picked;
  }
  // Holding the height keeps the page still while the chart is replaced.
  plot.style.minHeight = `${plot.offsetHeight}px`;
  discard(plot);
  const { view } = await vegaEmbed(plot, { ...spec, datasets, width: plot.clientWidth }, EMBEDDING);
  plot.style.minHeight = "";
  drawn.set(plot, { key, view, width: plot.clientWidth, menus: (spec.params ?? []).map((menu) => menu.name) });
  resizer.observe(plot);
}

const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const chart = drawn.get(target);
    if (!target.clientWidth || target.clientWidth === chart.width) continue;
    chart.width = target.clientWidth;
    requestAnimationFrame(() => chart.view.width(chart.width).runAsync());
  }
});

// Charts that have the same menu, such as one of races, follow each other.
document.addEventListener("change", ({ target }) => {
  if (!target.matches(".plot select")) return;
  for (const plot of target.closest(".result").querySelectorAll(".plot")) {
    const chart = drawn.get(plot);
    if (chart?.menus.includes(target.name)) {
      chart.view.signal(target.name, drawn.get(target.closest(".plot")).view.signal(target.name)).runAsync();
    }
  }
});

function makeSortable(table, old) {
  const sorted = old?.querySelector("[aria-sort]");
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => {
      sort(table, heading, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending");
    });
    if (heading.textContent === sorted?.textContent) sort(table, heading, sorted.getAttribute("aria-sort"));
  }
}

function sort(table, heading, order) {
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const number = (text) => Number(text.replace("inf", "Infinity"));
  const compare = heading.matches(".n") ? (a, b) => number(a) - number(b) : collator.compare;
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: cell.dataset.value ?? cell.textContent };
  });
  // Missing values come last either way.
  keyed.sort((a, b) => (a.key === "") - (b.key === "") || sign * compare(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}
