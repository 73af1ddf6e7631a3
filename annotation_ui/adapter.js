
// Hosts the form as a Streamlit component. Streamlit calls this function again whenever `data`
// changes, so the state lives on the element, and the form is built once for each set.
export default function ({ data, parentElement, setStateValue }) {
  parentElement.cefrlp ??= createHost(parentElement);
  parentElement.cefrlp(data, (message) => setStateValue("message", message));
}

// One message at a time waits in the outbox, and is sent again until the server acknowledges it:
// Streamlit drops whatever is sent while the connection is down.
function createHost(parent) {
  const DRAFT_DELAY = 10000, RESEND_DELAY = 3000, PATIENCE = 9000;
  const root = parent.querySelector("[data-root]");
  const session = Math.random().toString(36).slice(2);
  let form = null, shown = null, outbox = null, count = 0, send, timer = null;

  function transmit() {
    clearTimeout(timer);
    if (!outbox || !root.isConnected) return;
    outbox.since ??= performance.now();
    if (performance.now() - outbox.since >= PATIENCE) {
      fail("The server cannot be reached, so your latest work is not saved there yet.");
    }
    outbox.first ??= count + 1;
    send({ session, number: ++count, kind: outbox.kind, answer: JSON.stringify(form.answer()) });
    timer = setTimeout(transmit, RESEND_DELAY);
  }

  function fail(text) {
    form.status("Not saved");
    if (outbox.kind === "submit") outbox.reject(new Error(text));
    else form.warn(text + " Your choices are kept in this browser, and you can carry on.");
  }

  function onDraft() {
    if (outbox?.kind === "draft") return;
    outbox = { kind: "draft" };
    form.status("Saving\u2026");
    clearTimeout(timer);
    timer = setTimeout(transmit, DRAFT_DELAY);
  }

  function submit() {
    return new Promise((resolve, reject) => {
      outbox = { kind: "submit", reject };
      transmit();
    });
  }

  function acknowledge(receipt) {
    if (receipt?.session !== session || !(receipt.number >= outbox?.first)) return;
    if (receipt.error) {
      fail(receipt.error);
      if (!receipt.retry) outbox = null;
      return;
    }
    const saved = receipt.revision >= form.answer().revision;
    if (outbox.kind === "submit") {
      form.forget();
      shown = null;
    }
    outbox = null;
    form.warn("");
    if (saved || !shown) form.status("Saved");
    else onDraft();
  }

  function show(data) {
    const identity = data.payload && JSON.stringify([data.seed, data.payload]);
    if (identity === shown && (identity || !form)) return;
    form?.unmount();
    form = null;
    shown = identity;
    root.replaceChildren();
    if (!data.payload) return;
    root.append(parent.querySelector("template").content.cloneNode(true));
    const storageKey = ["cefrlp", data.seed, data.payload.set].join("/");
    form = mountForm(root, data.payload, { seed: data.seed, storageKey, onDraft, submit });
    root.scrollIntoView({ block: "nearest" });
    if (form.answer().revision > (data.draft?.revision ?? 0)) onDraft();
  }

  // Someone who leaves the tab may not come back to this browser.
  document.addEventListener("visibilitychange", () => document.hidden && transmit());

  return (data, setMessage) => {
    send = setMessage;
    acknowledge(data.receipt);
    if (data.unavailable) return;
    // The form stays until the server has answered for what was sent from it.
    if (!outbox?.first || data.payload?.set === form.answer().set) {
      if (outbox && data.payload?.set !== form.answer().set) outbox = null;
      show(data);
    }
    form?.merge(data.draft);
  };
}
