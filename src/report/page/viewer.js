// Which images are shown: the method, the view, the pass, and wipe, flip or side by side.

const FRAME_MILLISECONDS = 125;
const frameCount = findAll('[data-layer^="frame"]', referenceImageSet()).length;

// Frames play there and back, so that the loop has no jump.
const frameAt = (tick) => Math.min(tick, 2 * frameCount - 2 - tick);
const layerName = () => (state.pass === "motion" ? `frame-${frameAt(state.frame)}` : state.pass);

function showImages() {
  const layer = layerName();
  for (const card of findAll("article")) {
    findAll(".image-set", card).forEach((imageSet, view) => (imageSet.hidden = view !== state.view));
    // A capture has no frames, and stays still.
    const shown = find(`[data-layer="${layer}"]`, imageSetOf(card)) ?? find("[data-layer]", imageSetOf(card));
    for (const image of findAll("[data-layer]", imageSetOf(card))) image.hidden = image !== shown;
  }
  const shownIn = (imageSet) => find("[data-layer]:not([hidden])", imageSet).src;
  find("#twin img").src = find("#cover img").src = shownIn(referenceImageSet());
  find("#method-image").src = shownIn(methodImageSet());
}

function showMethod() {
  const method = record.methods[state.method];
  find("#heat img").src = find(".heat", methodImageSet()).src;
  find("#method-tag").textContent = method.name;
  find("#verdict").textContent = verdict(method);
  for (const output of findAll("[data-artefact]")) {
    output.value = `${(100 * method.views[state.view].artefacts[output.dataset.artefact]).toFixed(2)}%`;
  }
  find("#view").selectedIndex = state.view;
  for (const element of findAll("[data-method]")) {
    element.classList.toggle("chosen", Number(element.dataset.method) === state.method);
  }
  const chips = findAll(".chips button");
  chips.forEach((chip, index) => chip.setAttribute("aria-pressed", index === state.method));
  find(".chips").scrollLeft = chips[state.method].offsetLeft - 40;
}

function verdict(method) {
  const peers = record.methods.filter((other) => other !== method && other.rank === method.rank);
  const tie = peers.length ? `, tied with ${peers.map((peer) => peer.name).join(", ")}` : "";
  const where = record.views.length > 1 ? " in this view" : "";
  const error = method.views[state.view].error.toFixed(3);
  const rank = `Rank ${method.rank} of ${record.methods.length}${tie}. Error ${error}${where}.`;
  return [rank, method.why?.sentence, ...method.warnings.map((warning) => `⚠ ${warning}.`)].join(" ");
}

function showControls() {
  find("#viewer").dataset.mode = state.mode;
  find("#artefact-legend").hidden = state.pass !== "artefacts";
  find("#viewer").classList.toggle("swapped", state.swapped);
  for (const button of findAll("[data-set]")) {
    button.setAttribute("aria-pressed", state[button.dataset.set] === button.value);
  }
}

function showWipe() {
  find("#main").style.setProperty("--wipe", `${state.wipe * 100}%`);
  find("#handle").setAttribute("aria-valuenow", Math.round(state.wipe * 100));
}

function flip() {
  update({ mode: "flip", swapped: state.mode === "flip" && !state.swapped });
}

function toggleTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

watch(["method", "view", "pass", "frame"], showImages);
watch(["method", "view"], showMethod);
watch(["mode", "swapped", "pass"], showControls);
watch(["wipe"], showWipe);

for (const button of findAll("[data-set]")) {
  button.onclick = button.value === "flip" ? flip : () => update({ [button.dataset.set]: button.value });
}
for (const button of findAll("[data-select]")) {
  button.onclick = () => showInViewer(Number(button.dataset.select));
}
find("#view").onchange = (event) => update({ view: event.target.selectedIndex });
find("#theme").onclick = toggleTheme;
setInterval(() => {
  if (state.pass === "motion") update({ frame: (state.frame + 1) % (2 * frameCount - 2) });
}, FRAME_MILLISECONDS);
