// Text reaches the page only as text nodes and attribute values, never as HTML.
const find = (selector) => document.querySelector(selector);
const TYPING_PAUSE = 200; // milliseconds

let models = [];
let typing, translating, aligning;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(path, body, signal) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body), signal });
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

const explained = (error) => (error instanceof TypeError ? "The server does not answer." : error.message);
const chosenModel = () => models[find("#model").selectedIndex];

function languageName(label) {
  try {
    return new Intl.DisplayNames(["en"], { type: "language" }).of(label);
  } catch {
    return label; // a model's sides may have any labels
  }
}

function clear(problem = "") {
  aligning?.abort();
  find("#translation").textContent = "";
  find("#problem").textContent = problem;
  find("#alternatives").hidden = find("#attention").hidden = true;
}

async function translate() {
  translating?.abort();
  const { signal } = (translating = new AbortController());
  const model = chosenModel();
  const text = find("#text").value;
  if (!model || !text.trim()) return clear();
  try {
    const body = { signature_name: "n_best", instances: [text] };
    const [row] = (await call(`v1/models/${encodeURIComponent(model.name)}:predict`, body, signal)).predictions;
    const problem = row.status === "ok" ? "" : `Status: ${row.status}.`;
    if (!row.translations[0]) return clear(problem);
    find("#problem").textContent = problem;
    showAlternatives(model, text, row);
  } catch (error) {
    if (!signal.aborted) clear(explained(error));
  }
}

function showAlternatives(model, text, row) {
  const buttons = row.translations.slice(0, row.count).map((translation, rank) => {
    const score = element("span", { className: "score" }, row.scores[rank].toFixed(2));
    return element("button", { type: "button", onclick: () => choose(rank) }, element("bdi", {}, translation), score);
  });
  function choose(rank) {
    buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === rank));
    find("#translation").textContent = row.translations[rank];
    showAttention(model, text, row.translations[rank]);
  }
  find("#alternatives ol").replaceChildren(...buttons.map((button) => element("li", {}, button)));
  find("#alternatives").hidden = false;
  choose(0);
}

async function showAttention(model, text, translation) {
  aligning?.abort();
  const { signal } = (aligning = new AbortController());
  find("#attention").hidden = !model.aligns;
  if (!model.aligns) return;
  const table = find("#attention table");
  const note = find("#attention .note");
  table.replaceChildren();
  note.textContent = "Loading…";
  try {
    const found = await call(`models/${encodeURIComponent(model.name)}/align`, { text, translation }, signal);
    const head = element("tr", {}, element("td"), ...found.source_tokens.map((token) => heading("col", token)));
    const rows = found.target_tokens.map((token, at) => element("tr", {}, heading("row", token), ...found.matrix[at].map(cell)));
    table.replaceChildren(head, ...rows);
    note.textContent = "Each row shows where the model looked in the source to write that token.";
  } catch (error) {
    if (!signal.aborted) note.textContent = explained(error);
  }
}

function heading(scope, token) {
  // A noncharacter from U+FDE0 stands for a protected span, such as a URL.
  const shown = token.replace(/^▁(?=.)/, "").replace(/[\uFDE0-\uFDE7]/g, (mark) => `[${mark.charCodeAt(0) - 0xfddf}]`);
  return element("th", { scope }, element("bdi", {}, shown));
}

function cell(weight) {
  const percent = `${Math.round(weight * 100)}%`;
  const made = element("td", { title: percent });
  made.style.setProperty("--weight", percent);
  return made;
}

function useModel() {
  find("#source-name").textContent = languageName(chosenModel().source);
  find("#target-name").textContent = languageName(chosenModel().target);
  translate();
}

find("#model").onchange = useModel;
find("#text").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(translate, TYPING_PAUSE);
};
try {
  models = await call("models");
  find("#model").append(...models.map(({ name, source, target }) => new Option(`${name} (${source} → ${target})`)));
  useModel();
} catch (error) {
  clear(explained(error));
}
