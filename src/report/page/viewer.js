// Which images are shown: the method, the view, the pass, and wipe, flip or side by side.

const scoreInView = (method) => method.views[state.view][record.metric].toFixed(3);

function showScores() {
  const view = record.views[state.view];
  for (const score of findAll("[data-score]")) score.textContent = scoreInView(record.methods[score.dataset.score]);
  for (const name of findAll(".view-name")) name.textContent = view.name;
  find("#view-floor").textContent = `noise floor ${view.noise_floor?.toFixed(3) ?? "unknown"}`;
  find("#view").selectedIndex = state.view;
}

function showMethod() {
  const method = record.methods[state.method];
  find("#method-tag").textContent = method.name;
  find("#verdict").textContent = verdict(method);
  for (const output of findAll("[data-artefact]")) {
    output.value = `${(100 * method.views[state.view].artefacts[output.dataset.artefact]).toFixed(2)}%`;
  }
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
  const several = record.views.length > 1;
  const basis = several ? ` by ${display.ranked_name}` : "";
  const rank = `Rank ${method.rank} of ${record.methods.length}${basis}${tie}.`;
  const metric = display.metric[0].toUpperCase() + display.metric.slice(1);
  const score = `${metric} ${scoreInView(method)}${several ? " in this view" : ""}.`;
  const why = method.why && `${several ? "Over all views: " : ""}${method.why.sentence}`;
  return [rank, score, why, ...method.warnings.map((warning) => `⚠ ${warning}.`)].join(" ");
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

function choosePass(pass) {
  if (pass === state.pass) return;
  update({ pass, playing: pass === "motion" || (state.playing && state.pass !== "motion") });
}

function flip() {
  update({ mode: "flip", swapped: state.mode === "flip" && !state.swapped });
}

function toggleTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

watch(["view"], showScores);
watch(["method", "view"], showMethod);
watch(["mode", "swapped", "pass"], showControls);
watch(["wipe"], showWipe);

for (const button of findAll("[data-set]")) {
  const choose = button.dataset.set === "pass" ? choosePass : (mode) => update({ mode });
  button.onclick = button.value === "flip" ? flip : () => choose(button.value);
}
for (const button of findAll("[data-select]")) {
  button.onclick = () => showInViewer(Number(button.dataset.select));
}
find('[value="motion"]').hidden = !frameCount;
find("#view").onchange = (event) => update({ view: event.target.selectedIndex });
find("#theme").onclick = toggleTheme;
