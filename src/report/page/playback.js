// Playing, pausing and stepping: through the shimmer path in the motion pass, and else through the frames of --frames.

const FRAME_MILLISECONDS = 125;
const canPlay = () => state.pass === "motion" || hasFrames;
let direction = 1;

function togglePlaying() {
  update({ playing: canPlay() && !state.playing });
}

function stepBy(steps) {
  if (state.pass === "motion") update({ frame: cycle(state.frame, steps, frameCount), playing: false });
  else if (hasFrames) update({ view: cycle(state.view, steps, record.views.length), playing: false });
}

function advance() {
  if (state.pass !== "motion") return update({ view: cycle(state.view, 1, record.views.length) });
  // There and back, so that the loop has no jump.
  if (state.frame === 0 || state.frame === frameCount - 1) direction = state.frame ? -1 : 1;
  update({ frame: state.frame + direction });
}

watch(["pass", "playing", "frame", "view"], () => {
  const [index, count] = state.pass === "motion" ? [state.frame, frameCount] : [state.view, record.views.length];
  find("#playback").hidden = !canPlay();
  find("#play").textContent = state.playing ? "Pause" : "Play";
  find("#frame").textContent = `${index + 1} / ${count}`;
});

find("#play").onclick = togglePlaying;
find("#step-back").onclick = () => stepBy(-1);
find("#step-on").onclick = () => stepBy(1);
// A slow machine plays more slowly, rather than skip frames.
setInterval(() => state.playing && !picturesPending && advance(), FRAME_MILLISECONDS);
