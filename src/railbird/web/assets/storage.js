// The input is kept for as long as the tab is open, so that it outlasts a reload or a visit elsewhere.

import { Item } from "./item.js";

const KEY = "railbird";
// A browser keeps about five million characters for a tab, and a byte takes four thirds of one.
const ROOM = 3_000_000;
const NOT_KEPT = "was too large to keep while the page was away. Choose it again, or remove it.";

export function save(jobs) {
  // The smallest go first, so that a long history never crowds out a typed card.
  const items = jobs.flatMap((job) => job.slots.flatMap((slot) => slot.items)).sort((a, b) => a.size - b.size);
  for (let most = ROOM; most >= 1; most /= 2) {
    let room = most;
    const fitting = new Set(items.filter((item) => (room -= item.size) >= 0));
    const packed = (item) => {
      const { name, bytes, text, fault, example, corrections } = item;
      if (!fitting.has(item)) return { name, fault: NOT_KEPT };
      const base64 = bytes && btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
      return { name, base64, text, fault, example, corrections };
    };
    const state = jobs.map((job) => {
      const slots = Object.fromEntries(job.slots.map((slot) => [slot.field, slot.items.map(packed)]));
      return [job.name, { settings: job.settings, slots }];
    });
    try {
      return sessionStorage.setItem(KEY, JSON.stringify(Object.fromEntries(state)));
    } catch {
      // This browser has less room.
    }
  }
}

export function restore(jobs) {
  let state = {};
  try {
    state = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  } catch {
    // Storage is switched off.
  }
  for (const job of jobs.filter(({ name }) => state[name])) {
    job.settings = state[job.name].settings;
    for (const slot of job.slots) {
      const unpacked = ({ base64, ...rest }) => {
        const bytes = base64 === undefined ? undefined : Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
        return new Item(slot, { bytes, ...rest });
      };
      slot.hold((state[job.name].slots[slot.field] ?? []).map(unpacked));
    }
  }
}
