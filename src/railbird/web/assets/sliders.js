// A setting is its text box. The slider steps through usual values for it, where "" is the default.

export function slide(slider) {
  const box = slider.closest(".setting").querySelector("[type=text]");
  box.value = JSON.parse(slider.dataset.stops)[slider.value];
  slider.setAttribute("aria-valuetext", box.value || box.placeholder);
}

export function follow(box) {
  const slider = box.closest(".setting").querySelector("[type=range]");
  if (!slider) return;
  const size = (text) => parseFloat(text) / (text.includes("%") ? 100 : 1);
  const typed = box.value.trim() === box.placeholder ? "" : box.value.trim();
  const gaps = JSON.parse(slider.dataset.stops).map((stop) => (stop === typed ? -1 : Math.abs(size(stop) - size(typed))));
  const nearest = gaps.indexOf(Math.min(...gaps.filter(Number.isFinite)));
  if (nearest >= 0) slider.value = nearest;
  slider.setAttribute("aria-valuetext", box.value || box.placeholder);
}
