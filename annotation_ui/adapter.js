// Hosts an annotator's form and pages as a Streamlit component. Streamlit calls this function again
// whenever `data` changes, so the state lives on the element, and each form or page is built once.
// annotating.py says what `data` holds.
export default function ({ data, parentElement, setStateValue }) {
  parentElement.cefrlp ??= createHost(parentElement);
  parentElement.cefrlp(data, (message) => setStateValue("message", message));
}

// One message at a time waits here, and is sent again until the server acknowledges it: Streamlit
// drops whatever is sent while the connection is down. A message has a `kind`, a function that
// gives its `content`, and one to call when it has `failed`.
function createOutbox(send) {
  const RESEND_DELAY = 3000, PATIENCE = 9000;
  const session = Math.random().toString(36).slice(2);
  let waiting = null, count = 0, timer = null;

  function transmit() {
    clearTimeout(timer);
    if (!waiting) return;
    waiting.since ??= performance.now();
    if (performance.now() - waiting.since >= PATIENCE) waiting.failed();
    waiting.first ??= count + 1;
    const answer = JSON.stringify(waiting.content());
    if (send({ session, number: ++count, kind: waiting.kind, answer })) {
      timer = setTimeout(transmit, RESEND_DELAY);
    }
  }

  function put(message, delay = 0) {
    waiting = message;
    clearTimeout(timer);
    if (delay) timer = setTimeout(transmit, delay);
    else transmit();
  }

  // Returns the message that a receipt accepts, if there is one.
  function acknowledge(receipt) {
    const message = waiting;
    if (receipt?.session !== session || !(receipt.number >= message?.first)) return null;
    if (!receipt.retry) waiting = null;
    if (receipt.error) message.failed(receipt.error);
    return receipt.error ? null : message;
  }

  return { put, transmit, acknowledge, waiting: () => waiting };
}

// Streamlit's dialog would cover the form and take its focus. The host has a notice of its own.
function isConnected() {
  const state = document.querySelector("[data-testid=stApp]")?.dataset.testConnectionState;
  document.querySelector("[data-testid=stDialog] [aria-label=Close]")?.click();
  return navigator.onLine && (state ?? "CONNECTED") === "CONNECTED";
}

function createHost(parent) {
  const DRAFT_DELAY = 10000, QUIET = 30000, MINUTE = 60000, WARNING = 5 * MINUTE;
  const host = parent.querySelector(".cf-host"), [warning, root] = host.children;
  // `shown` identifies what is on view. `heardAt` is when the server last spoke.
  let data, texts, setMessage, form = null, shown = null, stopped = false, refuse = null;
  let clockOffset = -Infinity, heardAt = 0, beatsOffline = 0, trouble = "";
  const outbox = createOutbox((message) => root.isConnected && (setMessage(message), true));
  const now = () => Date.now() + clockOffset;
  const text = (key, values) => filledIn(texts, key, values).join("");
  const isQuiet = () => Date.now() - heardAt > QUIET;
  const identity = () => JSON.stringify([data.seed, data.payload, data.page, data.joining]);
  const minutesLeft = () => ({ number: Math.max(0, Math.ceil((data.deadline - now()) / MINUTE)) });
  const isSaving = () => Boolean(form) && data.saving;

  function save(delay) {
    if (!isSaving() || stopped) return;
    const failed = (error) => {
      trouble = error ?? texts.offline;
      if (form.isAhead(data.state)) form.status(texts.not_saved);
      drawNotices();
    };
    if (!outbox.waiting()) outbox.put({ kind: "draft", content: form.answer, failed }, delay);
    else if (!delay) outbox.transmit();
  }

  // The first change holds the set, and one after a pause may follow work on another device.
  function onChange() {
    if (outbox.waiting()?.kind === "submit") outbox.put(null);
    if (isSaving() && !trouble) form.status(texts.saving);
    form.warn("", "news");
    save((!data.state || isQuiet()) && !trouble && !outbox.waiting() ? 0 : DRAFT_DELAY);
  }

  function submit() {
    return new Promise((resolve, reject) => {
      const failed = (error) => reject(new Error(error ?? texts.offline));
      outbox.put({ kind: "submit", content: form.answer, failed });
      if (beatsOffline > 1) failed();
    });
  }

  function drawNotices() {
    const left = data.deadline - now(), minutes = minutesLeft();
    const time = !data.deadline || left > WARNING ? ""
      : text(left > 0 ? "time_short" : "time_up", minutes);
    const offline = trouble || (beatsOffline > 1 ? texts.offline : "");
    if (!form) {
      const words = [offline, time].filter(Boolean).join(" ");
      if (warning.textContent !== words) warning.textContent = words;
      return;
    }
    const held = data.hold?.until - now();
    const isShort = held < Math.min(WARNING, data.hold?.length / 4) && !form.answer().revision;
    const isSubmitting = outbox.waiting()?.kind === "submit";
    form.warn(offline && !isSubmitting ? offline + " " + texts.carry_on : "", "connection");
    form.warn(isShort ? texts[held > 0 ? "hold_short" : "lapsed"] : "", "hold");
    form.warn(time, "time");
    const notes = [data.deadline && text("time_left", minutes), ...data.notes];
    form.note(notes.filter(Boolean).join(" \u00b7 "));
  }

  function clear() {
    form?.unmount();
    form = shown = refuse = null;
    trouble = warning.textContent = "";
    outbox.put(null);
    root.replaceChildren();
  }

  function showForm(earlier) {
    root.append(parent.querySelector("template").content.cloneNode(true));
    const storageKey = ["cefrlp", data.seed, data.payload.set].join("/");
    form = mountForm(root, data.payload, { seed: data.seed, storageKey, now, onChange, submit });
    form.merge(earlier);
    form.warn(data.news, "news");
    root.scrollIntoView({ block: "nearest" });
  }

  function timed(page) {
    if (!data.deadline) return page;
    return { ...page, paragraphs: [...page.paragraphs, text("time_allowed", minutesLeft())] };
  }

  function show() {
    if (identity() !== shown) {
      const earlier = form?.answer();
      const post = (kind, content) => {
        outbox.put({ kind, content: () => content, failed: (error) => error && refuse?.(error) });
      };
      clear();
      shown = identity();
      if (data.payload) showForm(earlier);
      else if (data.page) showPage(root, texts, timed(data.page), () => post("next", data.page.step));
      else if (data.joining) refuse = showJoining(root, texts, data.pupils, (it) => post("join", it));
    }
    form?.merge(data.state);
    if (!isSaving() || outbox.waiting()) return;
    if (form.isAhead(data.state)) onChange();
    else form.status(data.state ? texts.saved : "");
  }

  // Another set never takes this one's place under the annotator's fingers.
  function stop() {
    clear();
    shown = identity();
    stopped = Boolean(data.payload || data.page);
    const page = { heading: texts.gone, paragraphs: [texts.gone_why] };
    showPage(root, texts, { ...page, button: stopped && texts.continue }, () => {
      [stopped, shown] = [false, null];
      show();
      drawNotices();
    });
  }

  const beat = setInterval(() => {
    if (!root.isConnected) return clearInterval(beat);
    if (!data) return;
    beatsOffline = isConnected() ? 0 : beatsOffline + 1;
    drawNotices();
  }, 1000);
  new MutationObserver(() => root.isConnected && isConnected()).observe(document.body, {
    childList: true,
  });
  // Someone who leaves may go on elsewhere, and someone who comes back may have done so.
  document.addEventListener("visibilitychange", () => save(0));
  for (const name of ["focus", "online"]) addEventListener(name, () => save(0));
  addEventListener("blur", () => outbox.transmit());
  addEventListener("pointermove", () => isQuiet() && !outbox.waiting() && save(0));

  return (given, setGiven) => {
    setMessage = setGiven;
    const accepted = outbox.acknowledge(given.receipt);
    if (given.unavailable) return;
    if (given.now !== data?.now) heardAt = Date.now();
    // Delay only ever makes the server's clock look earlier than it is.
    clockOffset = Math.max(clockOffset, given.now - Date.now());
    // The form stays until the server has answered for what was sent from it.
    const isReplaced = () => form && given.payload?.set !== form.answer().set;
    if (isReplaced() && outbox.waiting()) return outbox.waiting().first || outbox.transmit();
    ({ texts } = data = given);
    host.dir = texts.direction;
    document.documentElement.lang = texts.language;
    if (data.pupil) rememberPupil(data.pupils, data.pupil);
    if (accepted) trouble = "";
    if (accepted?.kind === "submit") {
      form.forget();
      clear();
    }
    if (isReplaced()) stop();
    else if (!stopped) show();
    drawNotices();
  };
}
