// The local page. Each form is sent whole at every change.

import { discard, present } from "./report.js";

// How long typing must pause before it is sent, and how long a job may hold up the next one, in ms.
const TYPING = 120;
const PATIENCE = 500;

class Job {
  files = new Map(); // From the name of an input to the files that it holds.
  running = null; // The request on its way.
  changed = false; // Whether the form has changed since that request left.
  reread = false; // Whether a file, or the way to read it, has changed since it was last described.

  constructor(section) {
    this.section = section;
    this.form = section.querySelector("form");
    this.output = section.querySelector(".output");
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", ({ target }) => this.edited(target));
    section.addEventListener("click", ({ target }) => this.clicked(target.closest("button")));
    section.addEventListener("dragover", (event) => this.dragged(event));
    section.addEventListener("dragleave", () => this.highlight(null));
    section.addEventListener("drop", (event) => this.dropped(event));
  }

  /** The file input nearest to an element, or else the job's first. */
  source(element) {
    return element.closest(".source") ?? this.form.querySelector(".source");
  }

  clicked(button) {
    const source = button && this.source(button);
    const actions = {
      choose: () => source.querySelector("[type=file]").click(),
      paste: () => this.showRows(source),
      clear: () => this.hold(source, []).then(() => source.querySelector("button").focus()),
      example: () => this.loadExample(source),
      download: () => this.download(button.value),
    };
    actions[button?.dataset.action]?.();
  }

  edited(input) {
    if (input.type === "file") return this.hold(this.source(input), [...input.files]);
    if (input.type === "range") slide(input);
    else if (input.matches(".setting input")) follow(input);
    else if (input.matches("textarea")) this.forget(this.source(input));
    // Another sheet has other headings.
    if (input.name === "sheet") for (const menu of this.source(input).querySelectorAll("[name^=column]")) menu.value = "";
    this.reread ||= input.matches("textarea, .reading select");
    clearTimeout(this.typing);
    this.typing = setTimeout(() => this.update(), input.matches("[type=text], textarea") ? TYPING : 0);
  }

  dragged(event) {
    if (event.dataTransfer.types.includes("Files")) this.highlight(this.source(event.target));
  }

  highlight(source) {
    for (const each of this.form.querySelectorAll(".source")) each.classList.toggle("over", each === source);
  }

  dropped({ target, dataTransfer }) {
    this.highlight(null);
    if (dataTransfer.files.length && this.source(target)) this.hold(this.source(target), [...dataTransfer.files]);
  }

  pasted(event) {
    const source = this.source(event.target);
    if (!source || event.target.matches("input, textarea")) return;
    event.preventDefault();
    // A spreadsheet also offers a picture of the cells, so text comes first.
    const rows = event.clipboardData.getData("text");
    if (!rows) return event.clipboardData.files.length && this.hold(source, [...event.clipboardData.files]);
    this.edited(Object.assign(this.showRows(source), { value: rows }));
  }

  showRows(source) {
    const rows = Object.assign(source.querySelector("textarea"), { hidden: false });
    rows.focus();
    return rows;
  }

  async loadExample(source) {
    if (!source) {
      for (const input of this.form.querySelectorAll("[data-example]")) input.value = input.dataset.example;
      return this.update();
    }
    const name = source.dataset.example;
    try {
      await this.hold(source, [new File([await (await fetch(`examples/${name}`)).blob()], `example-${name}`)]);
    } catch {
      this.complain(UNREACHABLE);
    }
  }

  /** Take files as an input's content, in place of whatever it held. */
  async hold(source, files) {
    const field = source.dataset.field;
    const chooser = source.querySelector("[type=file]");
    const others = [...this.files].flatMap(([name, held]) => (name === field ? [] : held));
    const size = [...files, ...others].reduce((sum, file) => sum + file.size, 0);
    chooser.value = "";
    if (size > Number(this.form.dataset.limit)) return this.complain({ field, message: this.form.dataset.tooLarge });
    try {
      // Copies, because a browser will not send a file again once it has been saved anew.
      files = await Promise.all(files.map(async (file) => new File([await file.arrayBuffer()], file.name)));
    } catch {
      return this.complain({ field, message: "That could not be opened as a file. Choose it again." });
    }
    Object.assign(source.querySelector("textarea"), { value: "", hidden: true });
    this.forget(source);
    // Corrections belong to the file that they were made for.
    source.querySelector(".reading").replaceChildren();
    for (const menu of this.form.querySelectorAll(".setting select")) menu.value = "";
    this.files.set(field, files);
    source.querySelector(".held").hidden = !files.length;
    source.querySelector(".held span").textContent = files.map((file) => file.name).join(", ");
    this.reread = true;
    this.running?.abort();
    this.update();
  }

  forget(source) {
    this.files.delete(source.dataset.field);
    source.querySelector(".held").hidden = true;
  }

  body() {
    const body = new FormData(this.form);
    for (const [name, files] of this.files) for (const file of files) body.append(name, file);
    return body;
  }

  /** Bring the result up to date. One request runs at a time, so an old answer cannot follow a newer one. */
  async update() {
    this.changed = true;
    if (this.running) {
      if (this.slow) this.running.abort();
      return;
    }
    this.output.setAttribute("aria-busy", "true");
    while (this.changed) {
      const request = (this.running = new AbortController());
      this.changed = this.slow = false;
      const timer = setTimeout(() => (this.changed ? request.abort() : (this.slow = true)), PATIENCE);
      const { reread } = this;
      this.reread = false;
      const answer = await ask(`${this.form.action}${reread ? "?readings" : ""}`, this.body(), request.signal);
      clearTimeout(timer);
      this.reread ||= reread && (request.signal.aborted || !answer.readings);
      if (!request.signal.aborted) await this.show(answer).catch(reportError);
    }
    this.running = null;
    this.output.setAttribute("aria-busy", "false");
  }

  async show({ result, readings, error }) {
    // Menus that were changed again while this answer was on its way are newer than it.
    if (readings && !this.reread) {
      for (const source of this.form.querySelectorAll(".source")) showReading(source, readings);
    }
    this.complain(error);
    const holder = this.output.querySelector(".holder");
    const previous = holder.firstElementChild;
    this.output.querySelector(".empty").hidden = Boolean(result);
    this.output.querySelector(".downloads").hidden = !result;
    this.output.classList.toggle("failed", Boolean(error));
    holder.innerHTML = result ?? "";
    this.output.querySelector("[role=status]").textContent = holder.querySelector(".answer")?.textContent ?? "";
    if (result) await present(holder, previous);
    else previous?.querySelectorAll(".plot").forEach(discard);
  }

  /** Put an error beside the input that it concerns, and clear any other. */
  complain(error) {
    const places = [...this.form.querySelectorAll(".error")];
    const place = error && (places.find((each) => each.dataset.field === error.field) ?? places.at(-1));
    for (const each of places) {
      each.textContent = each === place ? error.message : "";
      each.closest(".setting")?.querySelector("[type=text], select").setAttribute("aria-invalid", each === place);
    }
    place?.closest(".source")?.querySelector("details")?.setAttribute("open", "");
    if (place && !place.dataset.field) place.scrollIntoView({ block: "nearest" });
  }

  async download(suffix) {
    const { file, error } = await ask(`${this.form.action}/${suffix}`, this.body());
    if (!file) return this.complain(error);
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: `railbird-${this.section.dataset.job}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

const UNREACHABLE = { message: "Railbird did not answer. Run railbird serve again: your input is still here." };

async function ask(url, body, signal) {
  try {
    const response = await fetch(url, { method: "POST", body, signal });
    if (response.headers.get("Content-Type") === "application/json") return await response.json();
    if (response.ok) return { file: await response.blob() };
    return { error: response.status === 500 ? UNREACHABLE : { message: await response.text() } };
  } catch {
    return { error: UNREACHABLE };
  }
}

/** Show how a file was read, keeping the place of someone who is correcting it. */
function showReading(source, readings) {
  const panel = source.querySelector(".reading");
  const open = panel.querySelector("details")?.open;
  const focused = panel.contains(document.activeElement) && document.activeElement;
  panel.innerHTML = readings[source.dataset.field] ?? "";
  if (open) panel.querySelector("details")?.setAttribute("open", "");
  if (!focused) return;
  const successor = document.getElementById(focused.id);
  successor?.closest("details").setAttribute("open", "");
  (successor ?? panel.querySelector("summary"))?.focus();
}

// A setting is its text box. The slider steps through usual values for it, where "" is the default.

function slide(slider) {
  const box = slider.closest(".setting").querySelector("[type=text]");
  box.value = JSON.parse(slider.dataset.stops)[slider.value];
  slider.setAttribute("aria-valuetext", box.value || box.placeholder);
}

function follow(box) {
  const slider = box.closest(".setting").querySelector("[type=range]");
  if (!slider) return;
  const size = (text) => parseFloat(text) / (text.includes("%") ? 100 : 1);
  const gaps = JSON.parse(slider.dataset.stops).map((stop) =>
    stop === box.value.trim() ? -1 : Math.abs(size(stop) - size(box.value)),
  );
  const nearest = gaps.indexOf(Math.min(...gaps.filter(Number.isFinite)));
  if (nearest >= 0) slider.value = nearest;
  slider.setAttribute("aria-valuetext", box.value || box.placeholder);
}

const jobs = [...document.querySelectorAll("[data-job]")].map((section) => new Job(section));
const current = () => jobs.find((job) => `#${job.section.dataset.job}` === location.hash) ?? jobs[0];

function showJob() {
  const { section } = current();
  const wasInside = document.activeElement.closest("[data-job]");
  for (const job of jobs) job.section.hidden = job.section !== section;
  for (const link of document.querySelectorAll("nav a")) {
    const covers = link.dataset.jobs.split(" ").includes(section.dataset.job);
    link.setAttribute("aria-current", covers ? "page" : "false");
    // A tab returns to whichever of its jobs was open last.
    if (covers) link.hash = section.dataset.job;
  }
  if (wasInside) section.querySelector("[aria-current=page]")?.focus();
}

addEventListener("hashchange", showJob);
addEventListener("paste", (event) => current().pasted(event));
// A file dropped anywhere would otherwise replace the page, and lose its input.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
showJob();
