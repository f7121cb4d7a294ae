// The selected agent's states: as a tree, and over time.
import { colour, fill, find, gauge, make, part, partsOf, say, showGauge, swatch } from "../dom.js";
import { line, send } from "../link.js";

/** @import { Claim, Frame, Selection, Somebody, State } from "../frame.js" */

/** A letter in the strip takes about this many pixels. */
const LETTER = 6.5;

/** @param {Somebody} somebody */
export function linkTo({ id, label }) {
  return make(
    "button",
    { className: "link", ariaLabel: `Select ${label}`, onclick: () => send({ do: "select", id }) },
    label,
  );
}

/** @param {Claim} claim */
function claimRow({ name, on, isHeld, places, taken, holders }) {
  const text = `${isHeld ? "holds" : "asks for"} “${name}” on ${on}: ${taken} of ${places} held`;
  return make("p", { className: "claim hint" }, text, ...holders.map(linkTo));
}

/**
 * @param {State} state
 * @param {number} index
 */
function stateRow({ name, subBrain, depth, isScored }, index) {
  const label = make("span", { className: "label", title: name }, swatch(colour(index)), name);
  if (subBrain) label.append(make("small", { className: "hint" }, ` the brain ${subBrain}`));
  const score = gauge(colour(index));
  score.classList.toggle("unscored", !isScored);
  const title = `Pause when it enters ${name}`;
  const watch = make("button", { className: "small", title, ariaLabel: title }, "Pause");
  const row = make(
    "li",
    {},
    make("div", { className: "state" }, label, make("span", { className: "timing" }), score, watch),
    make("div", {}),
  );
  row.style.paddingLeft = `${depth * 14}px`;
  return row;
}

/**
 * A file's name begins with the folder of the pack that it is from.
 * @param {string} file
 * @param {number} index
 */
function fileRow(file, index) {
  const [pack, path = file] = file.split(/[/\\]?(?=scripts[/\\])/);
  const role = index === 0 ? "brain" : /patches[/\\]/.test(path) ? "patch" : "sub-brain";
  const from = path === file ? "this folder" : pack;
  const open = make(
    "button",
    { className: "link", disabled: !line.showCode, onclick: () => line.showCode?.(file, null) },
    path,
  );
  return make("li", {}, open, make("span", { className: "hint" }, ` ${role}, from ${from}`));
}

/** @param {State} state */
function timing({ endsIn, coolsFor, isAwaited }) {
  const seconds = (/** @type {number} */ time) => (time > 1e9 ? "ever" : `${time.toFixed(1)} s`);
  const parts = [
    endsIn !== null && `ends in ${seconds(endsIn)}`,
    coolsFor !== null && `cools for ${seconds(coolsFor)}`,
  ];
  return [...parts, isAwaited && "awaited"].filter(Boolean).join(", ");
}

/** @param {Selection} agent */
function showTree({ id, states }) {
  fill(
    part("states"),
    states.map(({ name, subBrain, depth, isScored }) => [name, subBrain, depth, isScored]),
    () => states.map(stateRow),
  );
  const most = Math.max(1, ...states.map(({ score, bonus }) => (score ?? 0) + bonus));
  const isUnfolded = find("unfold", HTMLInputElement).checked;
  /** @type {boolean[]} */
  const isActiveAt = [];
  part("stickiness").hidden = states.every((state) => !state.bonus);
  part("unfolding").hidden = states.every((state) => state.depth === 0);
  states.forEach((state, index) => {
    isActiveAt[state.depth] = state.isActive;
    const isWorthShowing = state.isWatched || state.coolsFor !== null || state.claims.length > 0;
    partsOf(part("states"))[index].hidden = !(
      isUnfolded ||
      isWorthShowing ||
      state.depth === 0 ||
      isActiveAt[state.depth - 1]
    );
    const { name, score, bonus, claims, isWatched } = state;
    const [row, claimed] = partsOf(partsOf(part("states"))[index]);
    const [, time, scored, watch] = partsOf(row);
    row.classList.toggle("active", state.isActive);
    say(time, timing(state));
    const figure = score === null ? "no score" : score.toFixed(2) + (bonus ? ` + ${bonus.toFixed(2)}` : "");
    showGauge(scored, score === null ? 0 : (score + bonus) / most, figure);
    watch.ariaPressed = String(isWatched);
    watch.onclick = () => send({ do: "watch", id, state: name, on: !isWatched });
    fill(claimed, claims, () => claims.map(claimRow));
  });
}

/**
 * It spans what the rewind slider does, and is blank after the present.
 * @param {Selection} agent
 * @param {Frame} frame
 */
function showStrip({ states, state, transitions }, { history, step }) {
  const [strip, first] = [part("strip"), history?.[0] ?? step];
  const length = Math.max(history?.[1] ?? 0, step, first + 1) - first;
  const later = transitions.filter(([at]) => at > first);
  const stays = [
    { from: first, name: later[0]?.[1] ?? state ?? "" },
    ...later.map(([from, , name]) => ({ from, name })),
  ];
  fill(
    strip,
    stays.map((stay) => stay.name),
    () => stays.map((stay) => make("span", { title: stay.name }, stay.name)),
  );
  const pixels = strip.clientWidth;
  stays.forEach(({ from, name }, index) => {
    const [left, width] = [from - first, (stays[index + 1]?.from ?? step) - from].map(
      (it) => `${(100 * it) / length}%`,
    );
    const background = colour(
      Math.max(
        0,
        states.findIndex((it) => it.name === name),
      ),
    );
    const segment = partsOf(strip)[index];
    Object.assign(segment.style, { left, width, background });
    segment.className = (Number.parseFloat(width) * pixels) / 100 < LETTER * name.length ? "narrow" : "";
  });
  strip.onpointerdown = ({ clientX }) =>
    send({
      do: "rewind",
      step: Math.round(first + (length * (clientX - strip.getBoundingClientRect().left)) / pixels),
    });
}

/**
 * @param {Selection} agent
 * @param {Frame} frame
 */
export function showBrain(agent, frame) {
  part("brain").hidden = part("strip").hidden = part("changes").hidden = agent.states.length < 2;
  part("makers").hidden = agent.files.length < 2;
  fill(part("brain-files"), agent.files, () => agent.files.map(fileRow));
  showTree(agent);
  showStrip(agent, frame);
  const changes = agent.transitions.slice(-12).reverse();
  fill(part("transitions"), changes, () =>
    changes.flatMap(([step, from, to]) => [
      make("dt", {}, `${(step * frame.dt).toFixed(2)} s`),
      make("dd", {}, `${from} → ${to}`),
    ]),
  );
}
