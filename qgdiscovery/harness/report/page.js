"use strict";

const filters = document.getElementById("filters");
const list = document.getElementById("list");
const viewer = document.getElementById("transcript");
const rows = [...list.children];
let chosen = null;

function choose(row) {
  chosen?.removeAttribute("aria-current");
  chosen = row;
  if (!row) {
    viewer.replaceChildren("No episode matches these filters.");
    return;
  }
  row.setAttribute("aria-current", "true");
  viewer.replaceChildren(row.querySelector(".transcript").content.cloneNode(true));
  const prompt = viewer.querySelector("[data-prompt]");
  prompt.append(document.getElementById(prompt.dataset.prompt).content.cloneNode(true));
  viewer.scrollTop = 0;
}

function applyFilters() {
  const { task, ...exact } = Object.fromEntries(new FormData(filters));
  const part = task.trim().toLowerCase();
  const wanted = Object.entries(exact).filter(([, value]) => value);
  for (const row of rows) {
    row.hidden =
      !row.dataset.task.toLowerCase().includes(part) ||
      wanted.some(([name, value]) => row.dataset[name] !== value);
  }
  const shown = rows.filter((row) => !row.hidden);
  document.getElementById("shown").value =
    `${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  if (!chosen || chosen.hidden) choose(shown[0]);
}

function setFilters({ family = "", level = "" }) {
  filters.reset();
  filters.elements.family.value = family;
  filters.elements.level.value = level;
  applyFilters();
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", () => setFilters({}));

document.getElementById("results").addEventListener("click", (event) => {
  if (!event.target.dataset.family) return;
  setFilters(event.target.dataset);
  document.getElementById("episodes").scrollIntoView();
});

list.addEventListener("click", (event) => {
  const row = event.target.closest("li");
  if (row) choose(row);
});

list.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const shown = rows.filter((row) => !row.hidden);
  const next = step && shown[shown.indexOf(chosen) + step];
  if (!next) return;
  event.preventDefault();
  choose(next);
  next.querySelector("button").focus();
});

// A browser may put back the filters' old values after the script has run.
window.addEventListener("pageshow", applyFilters);
applyFilters();
