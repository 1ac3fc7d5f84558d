// One file or pasted table, with the corrections that were made for it.

export class Item {
  /** It has `bytes`, or pasted `text`, or else a `fault` that says why it cannot be used. */
  constructor(slot, { name = "Pasted rows", bytes, text, fault, example = false, corrections = {} }) {
    Object.assign(this, { slot, name, bytes, text, fault, example, corrections });
    this.element = document.getElementById("item").content.firstElementChild.cloneNode(true);
    this.rows = Object.assign(this.element.querySelector("textarea"), { value: text ?? "", hidden: text === undefined });
    this.panel = Object.assign(this.element.querySelector(".reading"), { hidden: !this.part });
    this.rename(name);
    this.element.querySelector(".held button").addEventListener("click", () => slot.remove(this));
    this.rows.addEventListener("input", () => this.typed());
    this.panel.addEventListener("input", ({ target }) => this.corrected(target));
    this.panel.addEventListener("toggle", () => this.describe());
  }

  rename(name) {
    this.name = this.element.querySelector(".held span").textContent = name;
    this.element.querySelector(".held button").ariaLabel = `Remove ${name}`;
  }

  /** What is sent for it, if anything. */
  get part() {
    return this.bytes ? (this.blob ??= new Blob([this.bytes])) : this.text?.trim() && this.text;
  }

  get size() {
    return (this.bytes ?? this.text ?? "").length;
  }

  /** Whether it is an earlier file saved again: it has that one's name, and begins with its first line. */
  follows(old) {
    if (this.name !== old.name || !this.bytes || !old.bytes) return false;
    return old.bytes.subarray(0, old.bytes.indexOf(10) + 1 || Infinity).every((byte, at) => byte === this.bytes[at]);
  }

  typed() {
    if (this.part) this.lastTable = this.text;
    if (this.lastTable && this.rows.value.trim() && !isEditOf(this.lastTable, this.rows.value)) this.startAfresh();
    this.text = this.rows.value;
    this.panel.hidden = !this.part;
    this.described = false;
  }

  startAfresh() {
    const { corrections, slot } = this;
    const restore = slot.job.forgetReading(slot);
    if (!restore && !Object.values(corrections).some(Boolean)) return;
    this.corrections = {};
    const Undo = () => (Object.assign(this, { corrections, described: false }), restore?.());
    slot.job.offer("Cleared the corrections that were for the last table.", { Undo }, slot.element);
  }

  corrected({ dataset, value }) {
    // Another sheet has other headings.
    if (dataset.corrects === "sheet") this.corrections = {};
    if (dataset.corrects === "sheets") delete this.corrections.sheet;
    this.corrections[dataset.corrects] = value;
    this.described = false;
  }

  /** Show how it was read, if anyone is looking, and keep the place of someone who is correcting it. */
  async describe() {
    if (this.described || !this.panel.open || !this.part) return;
    const turn = (this.described = Symbol());
    const { reading } = await this.slot.job.ask(`?reading=${this.slot.field}.${this.slot.sent.indexOf(this)}`);
    if (this.described !== turn) return;
    this.described = Boolean(reading);
    const focused = this.panel.contains(document.activeElement) && document.activeElement.dataset.corrects;
    this.panel.lastElementChild.innerHTML = reading ?? "";
    const successor = [...this.panel.querySelectorAll("select")].find((menu) => menu.dataset.corrects === focused);
    successor?.closest("details").setAttribute("open", "");
    successor?.focus();
  }
}

/** Whether a text is the same table as before: with rows added, rows taken out, or one line changed. */
function isEditOf(before, after) {
  const [old, now] = [before, after].map((text) => new Set(text.trim().split("\n")));
  const lacks = (lines, others) => [...others].filter((line) => !lines.has(line)).length;
  const [[heading], [newHeading]] = [old, now];
  if (heading !== newHeading) return lacks(now, old) === 1 && old.size > 1;
  return lacks(now, old) <= 1 || !lacks(old, now);
}
