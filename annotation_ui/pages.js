// The pages round the form: a text with a button, and the class link's question. They are built
// with form.js's helpers, and assigned only text, apart from the instructions' HTML.

// Someone who has just pressed Enter may press it again before they have seen the next page.
const ENTER_PAUSE = 1500;
let enteredAt = -Infinity;
addEventListener("keydown", ({ key, timeStamp }) => key === "Enter" && (enteredAt = timeStamp), true);

function pageFrame(root, texts, heading, ...content) {
  const title = element("h1", { tabIndex: -1 }, heading);
  const properties = { className: "cf cf-page", lang: texts.language, dir: texts.direction };
  root.replaceChildren(element("div", properties, title, ...content));
  title.focus();
}

function mainButton(name, onclick) {
  return element("button", { type: "button", className: "cf-main", onclick }, name);
}

// `page` has a `heading`, and may have `html`, `paragraphs` and the name of a `button`.
function showPage(root, texts, page, proceed) {
  const shownAt = performance.now(), hasty = shownAt - enteredAt < 20 * ENTER_PAUSE;
  const button = mainButton(page.button, (event) => isSecondTap(event) || proceed());
  pageFrame(
    root, texts, page.heading, element("div", { innerHTML: page.html ?? "" }),
    ...page.paragraphs.map((words) => element("p", {}, words)), page.button ? button : "",
  );
  addEventListener("keydown", function onKey(event) {
    if (!button.isConnected) return removeEventListener("keydown", onKey, true);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    if (event.key !== "Enter" || event.composedPath()[0].matches?.("button, a")) return;
    if (!event.repeat && !(hasty && event.timeStamp - shownAt < ENTER_PAUSE)) proceed();
  }, true);
}

// The pupils who came by a class link in this browser, each with their own link's token.
function knownPupils(key) {
  try { return JSON.parse(localStorage.getItem(key)) ?? []; } catch { return []; }
}

function rememberPupil(key, pupil) {
  const others = knownPupils(key).filter(({ name }) => name !== pupil.name);
  try { localStorage.setItem(key, JSON.stringify([pupil, ...others])); } catch {}
}

// Returns a function that says why a name was refused.
function showJoining(root, texts, key, join) {
  const known = knownPupils(key);
  const resume = ({ token }) => (location.search = "?token=" + token);
  const input = element("input", { type: "text", dir: "auto", maxLength: 100 });
  const problem = element("p", { role: "alert" });
  const question = element(
    "form", { hidden: known.length > 0 },
    element("p", {}, texts.ask_name), element("label", {}, texts.your_name, input), problem,
    element("button", { className: "cf-main" }, texts.continue),
  );
  question.onsubmit = (event) => {
    event.preventDefault();
    const same = known.find(({ name }) => name.toLowerCase() === input.value.trim().toLowerCase());
    if (same) resume(same);
    else join({ name: input.value, beside: known.map(({ token }) => token) });
  };
  const other = element("button", { type: "button", hidden: !known.length }, texts.someone_else);
  other.onclick = () => {
    [other.hidden, question.hidden] = [true, false];
    input.focus();
  };
  const returning = known.map((pupil) => {
    const name = element("bdi", {}, pupil.name), button = mainButton("", () => resume(pupil));
    button.append(...filledIn(texts, "continue_as", { name }));
    return button;
  });
  pageFrame(root, texts, texts.welcome, ...returning, other, question);
  if (!known.length) input.focus();
  return (words) => (problem.textContent = words);
}
