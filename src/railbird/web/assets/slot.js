// A place for files. Whatever it lets go of can be had back.

import { Item } from "./item.js";

const LIMITS = JSON.parse(document.body.dataset.limits);

export class Slot {
  items = [];

  constructor(job, element) {
    Object.assign(this, { job, element, field: element.dataset.field });
    this.chooser = element.querySelector("[type=file]");
    this.chooser.addEventListener("change", () => this.open([...this.chooser.files]));
  }

  get sent() {
    return this.items.filter((item) => item.part);
  }

  hold(items) {
    this.items = items;
    // The files beside one may change how it is read.
    for (const item of items) item.described = false;
    this.element.querySelector(".items").replaceChildren(...items.map((item) => item.element));
  }

  /** Hold these instead, offering a way back to whatever is lost. */
  change(items, verb, { mayKeepBoth = false } = {}) {
    const gone = this.items.filter((item) => !items.includes(item) && item.part);
    const lost = gone.filter((item) => !item.example);
    const inherited = gone.length && gone.every((old) => items.some((item) => item.follows(old)));
    const restore = gone.length && !inherited ? this.job.forgetReading(this) : null;
    this.hold(items);
    const ways = { Undo: () => (this.add(lost), restore?.()) };
    if (mayKeepBoth) ways["Keep both"] = () => this.hold([...lost, ...this.items]);
    if (lost.length) this.job.offer(`${verb} ${lost.map((item) => item.name).join(", ")}.`, ways, this.element);
    else if (restore) this.job.offer("Cleared the settings that were for the last file.", { Undo: restore }, this.element);
    this.job.update(true);
  }

  remove(item) {
    this.change(this.items.filter((each) => each !== item), "Removed");
    this.element.querySelector("[data-action=choose]").focus();
  }

  /** Add to what is held. An example and a file of the same name make way. */
  add(added) {
    const real = this.chooser.multiple ? this.items.filter((item) => !item.example) : [];
    const kept = real.filter((item) => !added.some(({ name }) => name === item.name));
    // It may be the same file saved again, or another person's.
    this.change([...kept, ...added], "Replaced", { mayKeepBoth: real.some((item) => !kept.includes(item) && item.part) });
  }

  async open(files) {
    const others = this.job.slots.flatMap((slot) => (slot === this && !this.chooser.multiple ? [] : slot.items));
    const staying = others.filter((item) => !(item.slot === this && files.some(({ name }) => name === item.name)));
    let room = LIMITS.bytes - staying.reduce((sum, item) => sum + item.size, 0);
    const read = async (file, at) => {
      if (file.size > room || staying.length + at >= LIMITS.files) return { fault: LIMITS.message };
      room -= file.size;
      // A copy, because a browser will not send a file again once it has been saved anew.
      return file.arrayBuffer().then(
        (buffer) => ({ bytes: new Uint8Array(buffer) }),
        () => ({ fault: "could not be opened. If it is a folder, remove it and drop the files that are in it." }),
      );
    };
    const contents = await Promise.all(files.map(read));
    this.chooser.value = "";
    const items = contents.map((content, at) => new Item(this, { name: files[at].name, ...content }));
    for (const item of items) item.corrections = { ...this.items.find((old) => item.follows(old))?.corrections };
    if (items.length) this.add(items);
  }

  /** Take this text as a pasted table, or with none offer a box for one. */
  paste(text) {
    const box = (!text && this.items.find((item) => item.text !== undefined)) || new Item(this, { text });
    if (!this.items.includes(box)) this.add([box]);
    box.rows.focus();
  }

  async example() {
    const name = this.element.dataset.example;
    const bytes = new Uint8Array(await (await fetch(`examples/${name}`)).arrayBuffer());
    this.change([new Item(this, { name: `example-${name}`, bytes, example: true })], "Replaced");
  }

  /** Add its files and their corrections to a form. Errors name files, so no two may share a name. */
  addTo(body) {
    const names = new Set();
    this.sent.forEach((item, at) => {
      for (let copy = 2, { name } = item; names.has(item.name); copy++) {
        item.rename(name.replace(/^[^.]*/, (stem) => `${stem} (${copy})`));
      }
      names.add(item.name);
      body.append(this.field, item.part, ...(item.bytes ? [item.name] : []));
      for (const [name, value] of Object.entries(item.corrections)) body.append(`${this.field}.${at}.${name}`, value);
    });
  }
}
