// The judgment form. `root` holds form.html, and `payload` is from payload.py. `host` has:
//   seed        text that decides this person's order
//   submit(a)   sends an answer; throw or reject to show a failure and allow another try
//   preview     optional: the form can be browsed but not filled in
//   storageKey  optional: the draft is kept in the browser under this name
//   onDraft(a)  optional: called after each change
//   showHelp    optional: start with the instructions open
// This file is pasted into HIT templates, so it is ASCII and has no template literals.
function mountForm(root, payload, host) {
  const NAMES = ["not possible", "maybe", "sure"];
  const SIGNS = ["\u2715", "?", "\u2713"];
  const POS = { n: "noun", v: "verb", j: "adjective", r: "adverb" };
  const IDLE_SECONDS = 60;
  const form = root.querySelector(".cf");
  const part = {};
  for (const node of form.querySelectorAll("[data-part]")) part[node.dataset.part] = node;
  const labelButtons = [...form.querySelectorAll("[data-label]")];

  let random = 2166136261;
  for (const letter of host.seed + "/" + payload.set) {
    random = Math.imul(random ^ letter.codePointAt(0), 16777619);
  }
  function shuffled(list) {
    for (let i = list.length - 1; i > 0; i--) {
      random = (random + 0x9e3779b9) | 0;
      let mixed = Math.imul(random ^ (random >>> 16), 0x21f0aaad);
      mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
      list.splice(i, 0, ...list.splice(((mixed ^ (mixed >>> 15)) >>> 0) % (i + 1), 1));
    }
    return list;
  }

  const targets = shuffled(payload.targets.map((target) => {
    const own = { ...target, flagged: false };
    own.items = target.candidates.map(([word, form = word, article], index) => (
      { target: own, index, word, form, article, label: null, comment: "" }
    ));
    return own;
  }));
  const items = targets.flatMap((target) => shuffled([...target.items]));
  const firstBlank = () => items.findIndex((item) => item.label === null);
  let at = 0, shown = null, sending = false, revision = 0, seconds = 0, last = performance.now();

  function answer() {
    const labels = {}, comments = {};
    for (const { key, items } of targets) {
      labels[key] = items.map((item) => item.label ?? "-").join("");
      for (const { index, comment } of items) if (comment) comments[key + "." + index] = comment;
    }
    const flags = targets.filter((target) => target.flagged).map((target) => target.key);
    return { format: 1, set: payload.set, revision, seconds, labels, comments, flags };
  }

  // Takes in a draft from storage, another tab or the server. The later revision wins where both
  // have an answer, and no answer is ever traded for a blank.
  function merge(draft) {
    if (!draft || draft.set !== payload.set || sending) return;
    const later = draft.revision > revision, wasAtBlank = items[at].label === null;
    for (const item of items) {
      const label = Number(draft.labels[item.target.key]?.[item.index]);
      const comment = draft.comments[item.target.key + "." + item.index] ?? "";
      const flagged = draft.flags.includes(item.target.key);
      const taken = label in NAMES && (later || item.label === null);
      if (taken) item.label = label;
      if (later ? taken || comment : taken && comment) item.comment = comment;
      if (later || (taken && flagged)) item.target.flagged = flagged;
    }
    revision = Math.max(revision, draft.revision);
    seconds = Math.max(seconds, draft.seconds);
    if (wasAtBlank && items[at].label !== null) {
      at = firstBlank() < 0 ? items.length - 1 : firstBlank();
    }
    draw();
  }

  // Storage may be full, or barred in a frame; the form works without it.
  function stored(use) {
    try { if (host.storageKey) use(localStorage, host.storageKey); } catch {}
  }

  function changed() {
    const now = performance.now();
    seconds = Math.round(100 * (seconds + Math.min((now - last) / 1000, IDLE_SECONDS))) / 100;
    last = now;
    revision++;
    draw();
    stored((storage, key) => storage.setItem(key, JSON.stringify(answer())));
    host.onDraft?.(answer());
  }

  function element(tag, ...content) {
    const node = document.createElement(tag);
    node.append(...content);
    return node;
  }

  function inPlace({ target, form, article }) {
    const left = article ? target.left.replace(/\ban?(?=\W*$)/i, article) : target.left;
    return [left, element("ins", form), target.right];
  }

  function drawTarget(target) {
    const own = items.filter((item) => item.target === target);
    part.context.replaceChildren(
      element("span", target.before), " ", target.left, element("mark", target.word),
      target.right, " ", element("span", target.after),
    );
    // The longest version holds the height, so that the buttons never move under a finger.
    const longest = own.reduce((a, b) => (b.form.length > a.form.length ? b : a));
    part.longest.replaceChildren(...inPlace({ ...longest, form: longest.form + "mm" }));
    part.candidates.replaceChildren(...own.map((item) => {
      item.chip = element("button");
      Object.assign(item.chip, { type: "button", tabIndex: -1 });
      item.chip.onclick = () => go(items.indexOf(item));
      return item.chip;
    }));
    if (shown) {
      part.context.animate({ backgroundColor: ["#f5b80044", "#f5b80000"] }, 600);
      part.context.scrollIntoView({ block: "nearest" });
    }
    shown = target;
  }

  function draw() {
    const item = items[at], target = item.target, locked = Boolean(host.preview) || sending;
    if (target !== shown) drawTarget(target);
    const done = items.filter((other) => other.label !== null).length;
    const left = items.length - done;
    part.place.textContent = "Word " + (targets.indexOf(target) + 1) + " of " + targets.length;
    part.count.textContent = done + " of " + items.length + " judged";
    Object.assign(part.progress, { max: items.length, value: done });
    part.question.replaceChildren(
      "Can ", element("b", item.form), " replace the " + POS[target.pos] + " ",
      element("b", target.word), " here?",
    );
    part.sentence.replaceChildren(...inPlace(item));
    for (const button of labelButtons) {
      button.setAttribute("aria-pressed", Number(button.dataset.label) === item.label);
      button.disabled = locked;
    }
    for (const { chip, word, label, comment } of target.items) {
      chip.replaceChildren(element("span", SIGNS[label] ?? "\u00b7"), word, comment && " \u270e");
      chip.setAttribute("aria-label", word + ": " + (NAMES[label] ?? "not judged"));
      chip.setAttribute("aria-current", chip === item.chip);
      if (label !== null) chip.dataset.label = label;
    }
    if (part.comment.value !== item.comment) part.comment.value = item.comment;
    part.comment.hidden = !item.comment && !part.comment.matches(":focus");
    part.flag.setAttribute("aria-pressed", target.flagged);
    part.flag.firstChild.textContent = target.flagged ? "\u2691 Flagged as broken" : "Flag sentence";
    part.write.disabled = part.flag.disabled = part.comment.disabled = locked;
    part.submit.disabled = locked || left > 0;
    part.submit.firstChild.textContent = host.preview ? "Preview only"
      : sending ? "Submitting\u2026" : left ? left + " to go" : "Submit";
  }

  function go(index) {
    at = Math.max(0, Math.min(items.length - 1, index));
    draw();
  }

  function say(node, text) {
    node.textContent = text;
    node.hidden = !text;
  }

  function choose(label) {
    if (host.preview || sending) return;
    const item = items[at], lesson = item.target.practice?.[item.index];
    if (lesson) {
      const right = lesson.labels.includes(label);
      say(part.feedback, (right ? "\u2713 Yes. " : "\u2715 Look again. ") + lesson.reason);
      if (!right) return;
    }
    item.label = label;
    if (at < items.length - 1) at++;
    else if (firstBlank() >= 0) at = firstBlank();
    changed();
    if (firstBlank() < 0) part.submit.scrollIntoView({ block: "nearest" });
  }

  async function submit() {
    if (host.preview || sending) return;
    if (firstBlank() >= 0) return go(firstBlank());
    sending = true;
    say(part.alert, "");
    draw();
    try {
      await host.submit(answer());
    } catch (error) {
      sending = false;
      say(part.alert, error.message + " Your choices are kept. Press Submit to try again.");
      draw();
    }
  }

  const actions = {
    submit,
    back: () => go(at - 1),
    forward: () => go(at + 1),
    help() {
      part.instructions.hidden = !part.instructions.hidden;
      part.help.setAttribute("aria-expanded", !part.instructions.hidden);
    },
    write() {
      if (part.write.disabled) return;
      part.comment.hidden = false;
      part.comment.focus();
    },
    flag() {
      if (part.flag.disabled) return;
      items[at].target.flagged = !items[at].target.flagged;
      changed();
    },
  };
  const keys = {
    1: () => choose(2), 2: () => choose(1), 3: () => choose(0),
    arrowleft: actions.back, backspace: actions.back, arrowright: actions.forward,
    c: actions.write, f: actions.flag, h: actions.help, "?": actions.help, enter: submit,
  };
  const refocus = () => form.focus({ preventScroll: true });

  // On the window and capturing, so that keys work wherever the focus has gone, and the host's own
  // shortcuts never see them.
  function onKey(event) {
    if (!form.isConnected) return unmount();
    if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Tab") return;
    event.stopPropagation();
    const source = event.composedPath()[0];
    if (source === part.comment) {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      return refocus();
    }
    if (event.key === "Enter" && source.matches?.("button, a")) return;
    // By position too, for keyboards whose digits need Shift.
    const digit = /^Digit([123])$/.exec(event.code)?.[1];
    const action = keys[digit ?? event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) action();
  }

  function onStorage(event) {
    if (event.key === host.storageKey) stored(() => merge(JSON.parse(event.newValue)));
  }

  function unmount() {
    removeEventListener("keydown", onKey, true);
    removeEventListener("storage", onStorage);
  }

  for (const name in actions) part[name].onclick = actions[name];
  for (const button of labelButtons) button.onclick = () => choose(Number(button.dataset.label));
  // After a click, Enter must submit and not press that button again.
  form.onclick = (event) => event.detail && !part.comment.matches(":focus") && refocus();
  part.comment.oninput = () => {
    items[at].comment = part.comment.value;
    changed();
  };
  part.comment.onblur = () => (part.comment.hidden = !part.comment.value);
  addEventListener("keydown", onKey, true);
  addEventListener("storage", onStorage);
  draw();
  stored((storage, key) => merge(JSON.parse(storage.getItem(key))));
  if (host.showHelp || host.preview) actions.help();
  if (!host.preview) refocus();

  return {
    answer,
    merge,
    unmount,
    status: (text) => (part.status.textContent = text),
    warn: (text) => say(part.alert, text),
    forget: () => stored((storage, key) => storage.removeItem(key)),
  };
}
