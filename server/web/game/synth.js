// Works out the samples of a sound that is written as notes.

/** @import { Voice } from "../coldflame/protocol/looks.js" */

export const SAMPLE_RATE = 32000;
const SEMITONES = { C: 0, D: 2, E: 4, F: 5, G: 7, A: 9, B: 11 };
/** A note swells and ends over this long, or it would click. */
const EDGE_SECONDS = 0.004;
/** Room for several voices, and several sounds at once. */
const LOUDNESS = 0.3;
/** A long piece of music takes seconds to work out, so the game gets a turn this often. */
const SLICE_MS = 8;

/** @type {Record<string, ((phase: number) => number) | undefined>} Of about the same loudness. */
const WAVES = {
  sine: (phase) => Math.sin(2 * Math.PI * phase),
  triangle: (phase) => 4 * Math.abs((phase % 1) - 0.5) - 1,
  square: (phase) => (phase % 1 < 0.5 ? 0.45 : -0.45),
  saw: (phase) => 1.2 * ((phase % 1) - 0.5),
  noise(phase) {
    // A new random level eight times a cycle, so that noise too has a pitch.
    const [step, share] = [Math.floor(8 * phase), (8 * phase) % 1];
    return scatter(step) * (1 - share) + scatter(step + 1) * share;
  },
};

/** @param {number} step */
function scatter(step) {
  const mixed = Math.imul(step ^ (step >>> 7), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) / 2 ** 31;
}

/** @param {string} note Such as `F#3`. */
function frequencyOf(note) {
  const letter = SEMITONES[/** @type {keyof typeof SEMITONES} */ (note[0])];
  const semitones = letter + Number(note[1] === "#") - Number(note[1] === "b") + 12 * Number(note.at(-1));
  return 440 * 2 ** ((semitones - 57) / 12);
}

/** @param {Voice} voice */
function notesOf({ notes = "", beat = 0.2 }) {
  /** @type {{pitches: number[], seconds: number}[]} */
  const all = [];
  for (const word of notes.trim().split(/\s+/)) {
    if (word === "-" && all.length > 0) all[all.length - 1].seconds += beat;
    else all.push({ pitches: /^[A-G]/.test(word) ? word.split(">").map(frequencyOf) : [], seconds: beat });
  }
  return all;
}

/**
 * @param {Voice[]} voices
 * @param {boolean} isLoop Then shorter voices repeat until the longest ends.
 */
export async function synthesise(voices, isLoop) {
  const parts = voices.map(notesOf);
  const lengths = parts.map((notes) => notes.reduce((sum, { seconds }) => sum + seconds, 0));
  const samples = new Float32Array(Math.max(1, Math.round(Math.max(0, ...lengths) * SAMPLE_RATE)));
  let restedAtMs = performance.now();
  for (const [index, voice] of voices.entries()) {
    let seconds = 0;
    do {
      for (const note of parts[index]) {
        const [start, end] = [seconds, (seconds += note.seconds)].map((time) => Math.round(time * SAMPLE_RATE));
        if (note.pitches.length > 0) addNote(samples.subarray(start, end), voice, note.pitches);
        if (performance.now() - restedAtMs < SLICE_MS) continue;
        await new Promise((resolve) => setTimeout(resolve));
        restedAtMs = performance.now();
      }
    } while (isLoop && seconds > 0 && seconds * SAMPLE_RATE < samples.length - 1);
  }
  return samples;
}

/**
 * @param {Float32Array} samples
 * @param {Voice} voice
 * @param {number[]} pitches One, or the two ends of a slide.
 */
function addNote(samples, { wave = "triangle", volume = 1, fade = true }, [from, to = from]) {
  const [shape, { length }] = [WAVES[wave] ?? Math.sin, samples];
  const [slide, edge] = [(to / from) ** (1 / length), EDGE_SECONDS * SAMPLE_RATE];
  for (let at = 0, phase = 0, step = from / SAMPLE_RATE; at < length; at++, phase += step, step *= slide) {
    const level = Math.min(1, at / edge, (length - at) / edge) * (fade ? (1 - at / length) ** 2 : 1);
    samples[at] += LOUDNESS * volume * level * shape(phase);
  }
}
