// Shows the parts that the server draws, and sends it the curator's actions. The markup says:
//   data-action  what a button, a menu or Enter in a text box does
//   data-keys    the keys that press, choose or focus an element; the marked row's come first
//   data-moves   that the action may show another target
//   data-word    a candidate's row
//   data-field   a value that goes with every action
//   data-toggle  a state of the frame that a button turns on and off

const RESEND_DELAY = 3000, SEARCH_DELAY = 200;

// Streamlit calls this again whenever `data` changes, so the state lives on the element.
export default function ({ data, parentElement, setStateValue }) {
  parentElement.workbench ??= createWorkbench(parentElement.querySelector(".wb"));
  parentElement.workbench(data, (message) => setStateValue("message", message));
}

// On a layout without Latin letters, or with digits under Shift, a key goes by its position.
function keyName(event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code), letter = /^Key(\w)$/.exec(event.code);
  if ("/?".includes(event.key)) return event.key;
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key.length === 1 && digit) key = digit[1];
  else if (letter && /[^ -~]/.test(key)) key = letter[1].toLowerCase();
  return (event.ctrlKey || event.metaKey ? "Control+" : "") + (event.shiftKey ? "Shift+" : "") + key;
}

function createWorkbench(root) {
  const all = (selector, parent = root) => [...parent.querySelectorAll(selector)];
  const part = (name) => root.querySelector(`[data-part=${name}]`);
  const session = Math.random().toString(36).slice(2), drawn = {};
  let send, desk, target = null, word = null, outbox = [], count = 0, sendings = 0, resending, searching;

  // Actions wait in the outbox until their receipt, since Streamlit drops what it cannot deliver.
  function transmit() {
    clearTimeout(resending);
    root.toggleAttribute("data-busy", outbox.length > 0);
    if (!outbox.length || !root.isConnected) return;
    send({ desk, session, sending: ++sendings, actions: outbox.map((waiting) => waiting.action) });
    resending = setTimeout(() => {
      say("Not saved yet: the server has not answered. Trying again…", true);
      transmit();
    }, RESEND_DELAY);
  }

  function act(name, element) {
    // Nothing is done to a target that is about to be replaced, or that is not on screen yet.
    const changing = outbox.some((waiting) => waiting.moves);
    if (changing && !["undo", "find", "open"].includes(name)) return;
    const fields = all("[data-field]").map((field) => [field.dataset.field, field.value]);
    const action = {
      number: ++count,
      name,
      target: Number(element.dataset.target ?? target),
      word: element.closest("[data-word]")?.dataset.word,
      value: element.value ?? "",
      fields: Object.fromEntries(fields),
    };
    outbox.push({ action, element, moves: name === "find" || "moves" in element.dataset });
    transmit();
  }

  function say(text, bad) {
    const said = root.querySelector("[data-said]");
    said.textContent = text;
    said.className = text ? (bad ? "bad" : "good") : "";
  }

  function markedRow() {
    const rows = all("[data-word]");
    return rows.find((row) => row.dataset.word === word) ?? rows[0];
  }

  function mark(row, scroll) {
    if (!row) return;
    word = row.dataset.word;
    for (const other of all("[data-word]")) other.setAttribute("aria-current", other === row);
    place(row);
    if (scroll) row.scrollIntoView({ block: "nearest" });
  }

  function place(row) {
    const { left, shown, right } = row.dataset, placed = root.querySelector("[data-placed]");
    [left, shown, right].forEach((text, index) => (placed.children[index].textContent = text));
    return placed;
  }

  // The sentence gets the room that its longest candidate needs, so the rows below never move.
  function reserve() {
    const [longest] = all("[data-word]").sort((a, b) => b.dataset.shown.length - a.dataset.shown.length);
    const placed = longest && place(longest);
    if (placed && !placed.style.minHeight) placed.style.minHeight = `${placed.offsetHeight}px`;
  }

  function toggle(state, on) {
    root.classList.toggle(state, on);
    part("keys").hidden = !root.classList.contains("helping");
  }

  function press(element) {
    if (element.tagName === "INPUT") {
      toggle("listing", part("filters").contains(element));
      element.focus();
      element.select();
    } else if (element.tagName === "OPTION") {
      if (!element.parentElement.disabled) {
        element.selected = true;
        act(element.parentElement.dataset.action, element.parentElement);
      }
    } else if (element.dataset.toggle) toggle(element.dataset.toggle);
    else if (!element.disabled) act(element.dataset.action, element);
  }

  function find() {
    clearTimeout(searching);
    act("find", root);
  }

  function onKeyInBox(event, box) {
    if (event.key === "Enter" && box.dataset.action) return act(box.dataset.action, box);
    if (event.key === "Enter" && box.type === "search") find();
    toggle("listing", false);
    root.focus();
  }

  function onKey(event) {
    if (!root.isConnected) return removeEventListener("keydown", onKey, true);
    if (!event.key) return; // a browser that fills in a box sends such events
    const [focused] = event.composedPath(), name = keyName(event);
    const inside = root.contains(focused), tabbedTo = focused.matches?.("button, select, a");
    if (event.altKey || event.isComposing) return;
    if (inside) event.stopPropagation(); // Streamlit has keys of its own
    if (focused.tagName === "INPUT") {
      if (!inside || !["Enter", "Escape"].includes(name)) return;
      onKeyInBox(event, focused);
    } else if (name === "Escape") {
      toggle("helping", false);
      root.focus();
    } else if (tabbedTo && (!inside || focused.tagName === "SELECT" || name === "Enter")) {
      return;
    } else if (name === "ArrowDown" || name === "ArrowUp") {
      const rows = all("[data-word]");
      mark(rows[rows.indexOf(markedRow()) + (name === "ArrowDown" ? 1 : -1)], true);
    } else {
      const elements = all("[data-keys]").filter((it) => it.dataset.keys.split(" ").includes(name));
      const element = elements.find((it) => [null, markedRow()].includes(it.closest("[data-word]")));
      if (!element) return;
      if (!event.repeat) press(element); // a key that is held would run through unseen targets
    }
    event.preventDefault();
    event.stopPropagation();
  }

  addEventListener("keydown", onKey, true);
  root.addEventListener("click", (event) => {
    mark(event.target.closest("[data-word]"));
    const button = event.target.closest("button");
    if (!button) return;
    // The second half of a double click would land on whatever the first half brought.
    if (event.detail < 2 || !/remove|put back|keep/.test(button.dataset.action)) press(button);
    if (button.dataset.action === "open") toggle("listing", false);
    if (event.detail) root.focus();
  });
  root.addEventListener("change", ({ target: menu }) => {
    if (menu.tagName !== "SELECT") return;
    if (menu.dataset.action) act(menu.dataset.action, menu);
    else find();
    root.focus();
  });
  part("filters").addEventListener("input", (event) => {
    clearTimeout(searching);
    if (event.target.type === "search") searching = setTimeout(find, SEARCH_DELAY);
  });

  function draw(name, html) {
    const focused = root.getRootNode().activeElement, controls = () => all("button, select", part(name));
    const index = controls().indexOf(focused);
    part(name).innerHTML = drawn[name] = html;
    if (index >= 0) (controls()[index]?.disabled === false ? controls()[index] : root).focus();
  }

  function acknowledge([own, number], refused) {
    const done = outbox.filter(({ action }) => own === session && action.number <= number);
    outbox = outbox.slice(done.length);
    if (done.length) delete drawn.card; // a menu may show a choice that was refused
    for (const { action, element } of refused ? [] : done) {
      if (element.tagName === "INPUT") {
        element.value = "";
        root.focus();
      }
      if (action.fields.reason && action.name !== "find") part("entry").firstElementChild.value = "";
    }
    if (!outbox.length) transmit();
  }

  return (data, setMessage) => {
    send = setMessage;
    if (data.desk !== desk) {
      desk = data.desk; // the server has started afresh, with its list unfiltered
      part("filters").reset();
      transmit();
    }
    acknowledge(data.receipt, data.bad);
    for (const [name, html] of Object.entries(data.parts)) if (drawn[name] !== html) draw(name, html);
    const listed = all("[data-target]", part("list"));
    for (const row of listed) row.setAttribute("aria-current", Number(row.dataset.target) === data.target);
    if (data.target !== target) {
      if (target === null) root.focus({ preventScroll: true });
      [target, word] = [data.target, null];
      root.dataset.current = target;
      part("card").scrollTop = 0;
      part("entry").firstElementChild.value = "";
      listed.find((row) => Number(row.dataset.target) === target)?.scrollIntoView({ block: "nearest" });
    }
    reserve();
    mark(markedRow());
    say(data.said, data.bad);
  };
}
