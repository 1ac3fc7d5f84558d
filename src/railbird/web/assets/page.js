// The local page: which job is in view, and what is dropped or pasted on it.

import { Job } from "./job.js";
import { restore, save } from "./storage.js";

const jobs = [...document.querySelectorAll("[data-job]")].map((section) => new Job(section));
const current = () => jobs.find((job) => `#${job.name}` === location.hash) ?? jobs[0];

function showJob() {
  const shown = current();
  const wasInside = document.activeElement.closest("[data-job]");
  for (const job of jobs) job.section.hidden = job !== shown;
  for (const link of document.querySelectorAll("nav a")) {
    const covers = link.dataset.jobs.split(" ").includes(shown.name);
    link.setAttribute("aria-current", covers ? "page" : "false");
    // A tab returns to whichever of its jobs was open last.
    if (covers) link.hash = shown.name;
  }
  if (wasInside) shown.section.querySelector("[aria-current=page]")?.focus();
  const hasInput = shown.slots.some(({ items }) => items.length) || Object.values(shown.settings).some(Boolean);
  if (hasInput && !shown.started) shown.update();
}

function highlight(slot) {
  for (const each of current().slots) each.element.classList.toggle("over", each === slot);
}

// A file dropped anywhere would otherwise replace the page.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  highlight(current().slotAt(event.target));
});
addEventListener("dragleave", () => highlight(null));
addEventListener("drop", (event) => {
  highlight(null);
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  current().slotAt(event.target)?.open([...event.dataTransfer.files]);
});

addEventListener("paste", (event) => {
  const slot = current().slotAt(document.activeElement);
  if (!slot || event.target.matches?.("input, textarea")) return;
  event.preventDefault();
  // A spreadsheet also offers a picture of the cells, so text comes first.
  const rows = event.clipboardData.getData("text");
  if (rows.trim()) slot.paste(rows);
  else slot.open([...event.clipboardData.files]);
});

addEventListener("hashchange", showJob);
addEventListener("pagehide", () => save(jobs));

restore(jobs);
for (const more of document.querySelectorAll(".more")) {
  // A setting that is in force is never out of sight.
  const inUse = more.querySelector(".item") || [...more.querySelectorAll("[name]")].some(({ value }) => value);
  more.open = Boolean(inUse) || matchMedia("(min-width: 901px)").matches;
}
showJob();
