// One job's form and its result. The form is sent whole at every change.

import { discard, present } from "./report.js";
import { follow, slide } from "./sliders.js";
import { Slot } from "./slot.js";

// In ms: how long typing must pause, how long a job may hold up the next, and when a lost server is tried again.
const TYPING = 120;
const PATIENCE = 500;
const RETRY = 1500;
const MOST_OFFERS = 6;
const UNREACHABLE = {
  message: "Railbird did not answer. Run railbird serve again: your input is still here, and the result will come back.",
};

export class Job {
  running = null; // The request on its way.
  offers = []; // The notices that offer a way back, latest first.
  changed = false; // Whether the form has changed since that request left.

  constructor(section) {
    Object.assign(this, { section, name: section.dataset.job });
    [this.form, this.output, this.peek] = ["form", ".output", ".peek"].map((each) => section.querySelector(each));
    this.slots = [...this.form.querySelectorAll(".source")].map((element) => new Slot(this, element));
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", ({ target }) => this.edited(target));
    section.addEventListener("click", ({ target }) => this.clicked(target.closest("button")));
    // Where the result is out of sight, as on a phone, a bar at the foot gives its first words.
    const watch = (entries) => this.peek.classList.toggle("needed", !entries.at(-1).isIntersecting);
    new IntersectionObserver(watch, { rootMargin: "0px 0px -200px 0px" }).observe(this.output);
  }

  /** The slot that an element is in, or else the job's first. */
  slotAt(element) {
    return this.slots.find((slot) => slot.element.contains(element)) ?? this.slots[0];
  }

  get settings() {
    return Object.fromEntries(new FormData(this.form));
  }

  set settings(values) {
    for (const input of this.form.querySelectorAll(".setting [name]")) {
      input.value = values[input.name] ?? input.value;
      follow(input);
    }
  }

  /** Clear the settings that describe the main file. If there were any, return a function that puts them back. */
  forgetReading(slot) {
    const inputs = [...this.form.querySelectorAll("[data-of-file]")].filter(({ value }) => value && slot === this.slots[0]);
    const before = Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
    for (const input of inputs) input.value = "";
    return inputs.length ? () => (this.settings = before) : null;
  }

  /** Say what was let go of, with buttons that put it right. The latest few such offers stand until they are used. */
  offer(message, ways, near) {
    const notice = Object.assign(document.createElement("p"), { className: "undo", role: "status", textContent: message });
    for (const [label, act] of Object.entries(ways)) {
      const button = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: label });
      button.addEventListener("click", () => {
        notice.remove();
        act();
        near.querySelector("[data-action=choose], [name]").focus();
        this.update(true);
      });
      notice.append(button);
    }
    near.after(notice);
    this.offers = [notice, ...this.offers.filter(({ isConnected }) => isConnected)];
    for (const old of this.offers.splice(MOST_OFFERS)) old.remove();
  }

  clicked(button) {
    const slot = this.slotAt(button);
    const actions = {
      choose: () => slot.chooser.click(),
      paste: () => slot.paste(""),
      example: () => (slot ? slot.example().catch(() => this.show({ error: UNREACHABLE })) : this.typeExample()),
      download: () => this.download(button.value),
      locate: () => this.locate(),
      peek: () => (this.culprit ? this.locate() : this.output.scrollIntoView()),
    };
    actions[button?.dataset.action]?.();
  }

  typeExample() {
    const inputs = [...this.form.querySelectorAll("input[data-example]")];
    const before = Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
    const Undo = () => (this.settings = before);
    if (inputs.some(({ value }) => value)) this.offer("Replaced what you typed.", { Undo }, inputs.at(-1).parentElement);
    for (const input of inputs) input.value = input.dataset.example;
    this.update();
  }

  edited(input) {
    if (input.type === "file") return;
    if (input.type === "range") slide(input);
    else if (input.matches(".setting input")) follow(input);
    this.later(input.matches("[type=text], textarea") ? TYPING : 0);
  }

  later(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.update(), delay);
  }

  async ask(path, signal) {
    const body = new FormData(this.form);
    for (const slot of this.slots) slot.addTo(body);
    try {
      const response = await fetch(this.form.getAttribute("action") + path, { method: "POST", body, signal });
      if (response.headers.get("Content-Type") === "application/json") return await response.json();
      if (response.ok) return { file: await response.blob() };
      return { error: response.status === 500 ? UNREACHABLE : { message: await response.text() } };
    } catch {
      return { error: UNREACHABLE };
    }
  }

  /** Bring the result up to date. One request runs at a time, so an old answer cannot follow a newer one. */
  async update(atOnce = false) {
    this.changed = this.started = true;
    if (this.running) {
      if (this.slow || atOnce) this.running.abort();
      return;
    }
    this.output.setAttribute("aria-busy", "true");
    while (this.changed) {
      const request = (this.running = new AbortController());
      this.changed = this.slow = false;
      const timer = setTimeout(() => (this.changed ? request.abort() : (this.slow = true)), PATIENCE);
      // A result without one of the files would look like a result with it.
      const item = this.slots.flatMap((slot) => slot.items).find(({ fault }) => fault);
      const answer = item ? { error: { item, message: `${item.name} ${item.fault}` } } : await this.ask("", request.signal);
      clearTimeout(timer);
      if (!request.signal.aborted) await this.show(answer).catch(reportError);
    }
    this.running = null;
    this.output.setAttribute("aria-busy", "false");
  }

  async show({ result, error }) {
    this.complain(error);
    if (error === UNREACHABLE) this.later(RETRY);
    else for (const item of this.slots.flatMap((slot) => slot.items)) item.describe();
    const holder = this.output.querySelector(".holder");
    const previous = holder.firstElementChild;
    const empty = this.output.querySelector(".empty");
    if (result && empty.contains(document.activeElement)) this.output.focus({ preventScroll: true });
    empty.hidden = Boolean(result);
    this.output.querySelector(".downloads").hidden = !result;
    holder.innerHTML = result ?? "";
    const answer = holder.querySelector(".answer")?.textContent ?? "";
    this.output.querySelector("[role=status]").textContent = error && !this.culprit ? error.message : answer;
    this.peek.hidden = !(this.peek.firstElementChild.textContent = error?.message ?? answer);
    if (result) await present(holder, previous);
    else previous?.querySelectorAll(".plot").forEach(discard);
  }

  /** Put an error in the result's place and beside the input that it concerns, and clear any other. */
  complain(error) {
    const places = [...this.form.querySelectorAll(".error")];
    const item = error?.item ?? this.slots.find(({ field }) => field === error?.field)?.sent[error.file];
    const place = item?.element.querySelector(".error") ?? places.find(({ dataset }) => error?.field && dataset.field === error.field);
    for (const each of places) {
      each.textContent = each === place ? error.message : "";
      each.closest(".setting")?.querySelector("[name]").setAttribute("aria-invalid", each === place);
    }
    this.culprit = place;
    if (item) item.panel.open = true;
    place?.closest(".more")?.setAttribute("open", "");
    this.section.classList.toggle("failed", Boolean(error));
    this.output.querySelector(".failure").textContent = error?.message ?? "";
    this.output.querySelector("[data-action=locate]").hidden = !place;
  }

  locate() {
    const near = this.culprit.parentElement;
    const unfound = [...near.querySelectorAll("select")].find((menu) => menu.selectedOptions[0].text === "Not found");
    (unfound?.checkVisibility() ? unfound : near.querySelector("[name], select, button")).focus({ preventScroll: true });
    this.culprit.scrollIntoView({ block: "center" });
  }

  async download(suffix) {
    const { file, error } = await this.ask(`/${suffix}`);
    if (!file) return this.show({ error });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: `railbird-${this.name}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
