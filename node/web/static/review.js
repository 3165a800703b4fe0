// Makes the review pages quick. Each key works a control that is on the page anyway, named by its data-key.
// A form is sent without leaving the page, and the elements with data-live are filled from the answer.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const rows = () => all("[data-row]");
const current = () => document.querySelector("[data-row].current");
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const keysOn = document.getElementById("keys-on");
// Keys that are pressed while a form is under way wait here, so that none acts on a stale page.
const waiting = [];
let sending = false;
let pressed; // the control that a key worked last

function point(row, { focus = true, reveal = true } = {}) {
  if (!row) return;
  current()?.classList.remove("current");
  row.classList.add("current");
  if (focus) {
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
  for (const mark of all("mark[data-for]")) mark.classList.toggle("lit", mark.dataset.for.includes(row.id));
  if (reveal) showEvidence(evidence()[0]);
}

// One piece of evidence is several marks where another value's evidence overlaps it.
function evidence() {
  const pieces = [];
  let open = false;
  for (const node of document.getElementById("text")?.childNodes ?? []) {
    const lit = node.matches?.("mark.lit");
    if (lit && open) pieces.at(-1).push(node);
    else if (lit) pieces.push([node]);
    if (node.textContent) open = lit;
  }
  return pieces;
}

function showEvidence(marks) {
  for (const mark of all("mark.shown")) mark.classList.remove("shown");
  if (!marks) return;
  for (const mark of marks) mark.classList.add("shown");
  const text = document.getElementById("text");
  const frame = text.getBoundingClientRect();
  const visible = frame.top < innerHeight / 2 ? Math.min(frame.height, innerHeight - frame.top) : frame.height;
  const offset = marks[0].getBoundingClientRect().top - frame.top;
  if (offset < 20 || offset > visible - 80) text.scrollTop += offset - visible / 3;
}

function nextEvidence() {
  const pieces = evidence();
  showEvidence(pieces[(pieces.findIndex(([mark]) => mark.matches(".shown")) + 1) % pieces.length]);
}

function step(by) {
  const every = rows();
  point(current() ? every[every.indexOf(current()) + by] : every[0]);
}

function controlFor(key) {
  const named = all("[data-key]").filter((control) => control.dataset.key.split(" ").includes(key));
  const usable = named.filter((control) => [null, current()].includes(control.closest("[data-row]")));
  return usable.find((control) => "first" in control.dataset) ?? usable[0];
}

function press(key) {
  const own = { j: () => step(1), k: () => step(-1), d: () => point(document.querySelector("[data-doubt]")), e: nextEvidence }[key];
  const control = controlFor(key);
  if (own) own();
  else if (key === "a" && !control && current()?.matches(".accepted")) step(1);
  else if (!control) return false;
  // A stray key must not let an exam out, so a control with data-asks waits for Enter.
  else if (isTyping(control) || "asks" in control.dataset) control.focus();
  else {
    pressed = control;
    control.click();
    if (control.matches("summary")) control.parentElement.scrollIntoView({ block: "center" });
  }
  return true;
}

function countTicked() {
  const ticked = all("[name=records]:checked").length;
  const many = document.getElementById("many");
  if (!many) return;
  many.classList.toggle("wanted", ticked > 0);
  document.getElementById("ticked").textContent = ticked ? `${ticked} ticked` : "Tick records to act on many";
}

function enhance() {
  for (const element of all("#keys, [data-scripted]")) element.hidden = false;
  countTicked();
}

function refill(answer, failed) {
  const ticked = new Set(all("[name=records]:checked").map((box) => box.value));
  for (const live of all("[data-live]")) {
    const scrolled = live.scrollTop;
    live.replaceChildren(...(answer.getElementById(live.id)?.childNodes ?? []));
    live.scrollTop = scrolled;
  }
  if (failed) for (const box of all("[name=records][type=checkbox]")) box.checked = ticked.has(box.value);
  enhance();
}

async function send(form, button) {
  const place = rows().indexOf(current());
  const pointed = current()?.id;
  const movesOn = button && button === pressed && button.matches("[data-key=a], [data-key=x]");
  const reply = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, button)), headers: { Accept: "text/html" } });
  const answer = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.redirected || !answer.getElementById("outcome")) {
    document.querySelector("main").replaceWith(answer.querySelector("main")); // a refusal, or the form to sign in
    return false;
  }
  const failed = Boolean(answer.querySelector(".toast.failed"));
  refill(answer, failed);
  if (!failed && form.isConnected) for (const box of all("input:not([type=hidden])", form)) box.value = "";
  const staysInBox = failed && form.isConnected && isTyping(document.activeElement);
  point(document.getElementById(pointed) ?? rows()[Math.min(place, rows().length - 1)], { focus: false, reveal: false });
  if (movesOn && !failed) step(1);
  if (!staysInBox) current()?.focus({ preventScroll: true });
  return !failed;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const then = form.elements.then?.value;
  const leaves = (then && then !== form.elements.back?.value) || event.submitter?.value === "describe";
  if (sending) return event.preventDefault();
  if (!form.elements.back || leaves) return;
  event.preventDefault();
  sending = true;
  document.body.setAttribute("aria-busy", "true");
  const done = await send(form, event.submitter).catch(() => {
    const toast = Object.assign(document.createElement("p"), { className: "toast failed" });
    toast.textContent = "The node did not answer. Load the page again to see whether the change was made.";
    document.getElementById("outcome").replaceChildren(toast);
  });
  sending = false;
  if (!done) waiting.length = 0;
  while (waiting.length && !sending) {
    const key = waiting.shift();
    const box = document.activeElement;
    if (!isTyping(box)) press(key);
    else if (key.length === 1 && box.matches("input")) box.value += key;
  }
  if (!sending) document.body.removeAttribute("aria-busy");
});

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") {
    const cancel = document.querySelector("[data-cancels]");
    if (cancel) cancel.click();
    else if (isTyping(event.target)) (event.target.blur(), current()?.focus({ preventScroll: true }));
    return;
  }
  if (!keysOn.checked || (event.key.length > 1 && !event.target.matches("[data-row]"))) return;
  if (event.repeat && !"jk".includes(event.key)) return; // a key held down must not accept record after record
  if (sending && event.key.length === 1) {
    waiting.push(event.key);
    event.preventDefault();
  } else if (!isTyping(event.target) && press(event.key)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const mark = event.target.closest("mark[data-for]");
  const row = event.target.closest("[data-row]");
  if (mark) point(document.getElementById(mark.dataset.for.split(" ").at(-1)), { reveal: false });
  else if (row && row !== current()) point(row, { focus: false });
  const text = document.getElementById("text");
  if (event.target.closest(".quote") && text.scrollHeight > text.clientHeight) {
    event.preventDefault(); // only the text should move, not the page
    showEvidence(evidence()[0]);
    text.scrollIntoView({ block: "nearest" });
  }
});

document.addEventListener("focusin", (event) => {
  const row = event.target.closest("[data-row]");
  if (row && row !== current()) point(row, { focus: false });
});

document.addEventListener("change", (event) => {
  if (event.target === keysOn) localStorage.setItem("review-keys", keysOn.checked ? "on" : "off");
  if ("ticksAll" in event.target.dataset) for (const box of all("[name=records]")) box.checked = event.target.checked;
  countTicked();
});

keysOn.checked = localStorage.getItem("review-keys") !== "off";
enhance();
const correction = document.querySelector(".correction");
correction?.querySelector("[autofocus]").select();
const named = rows().find((row) => `#${row.id}` === location.hash);
point(correction?.closest("[data-row]") ?? named ?? rows()[0], { focus: false });
