// Plays the sounds of the world, from where they are, and the zone's music.

import { clamp } from "../art/pen.js";
import { distance } from "../coldflame/protocol/motion.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { recall, remember } from "./preferences.js";
import { SAMPLE_RATE, synthesise } from "./synth.js";

/** @import { Assets } from "../art/images.js" */
/** @import { SoundSchema } from "../coldflame/protocol/looks.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @typedef {"effects" | "music"} Channel */

/** In units. */
const RANGE_DEFAULT = 30;
/** A sound this many units to one side is as far to that side as any gets. */
const PAN_UNITS = 16;
const PAN_MAX = 0.8;
/** More at once are only noise. */
const PLAYING_MAX = 24;
/** The same sound again this soon would only be louder. */
const REPEAT_MS = 30;
/** A sound whose file takes longer than this to come has missed its moment. */
const LATE_MS = 400;
const CROSSFADE_SECONDS = 1.2;

export class Speakers {
  /** @type {Record<Channel, number>} From 0 to 1. */
  volumes = { effects: 0.8, music: 0.5, ...recall("volumes") };
  #assets;
  /** @type {{context: AudioContext} & Record<Channel, GainNode> | null} Browsers allow it only after a press. */
  #output = null;
  /** @type {Map<string, SoundSchema>} */
  #sounds = new Map();
  /** @type {WeakMap<SoundSchema, {buffer: Promise<AudioBuffer | null>, playedAtMs: number}>} */
  #loaded = new WeakMap();
  #playing = 0;
  #musicName = "";
  /** @type {{key: string, fader: GainNode, source: AudioBufferSourceNode} | null} */
  #music = null;

  /** @param {Assets} assets */
  constructor(assets) {
    this.#assets = assets;
    for (const type of ["pointerup", "keydown"]) addEventListener(type, () => this.#wake(), { capture: true });
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#output?.context.suspend();
      else this.#output?.context.resume();
    });
  }

  /**
   * @param {Channel} channel
   * @param {number} volume
   */
  setVolume(channel, volume) {
    this.volumes[channel] = volume;
    remember("volumes", this.volumes);
    // The ear hears ratios, so the square makes a slider feel even.
    if (this.#output) this.#output[channel].gain.value = volume ** 2;
  }

  /**
   * Says which sounds there are, and which of them is the music.
   * @param {Map<string, SoundSchema>} sounds
   * @param {string} music
   */
  follow(sounds, music) {
    if (sounds === this.#sounds && music === this.#musicName) return;
    [this.#sounds, this.#musicName] = [sounds, music];
    if (!this.#output && navigator.userActivation?.hasBeenActive) this.#wake();
    else this.#playMusic();
  }

  /**
   * A name that no mod has given a sound is silent.
   * @param {string} name
   * @param {Point} at
   * @param {Point} listener
   */
  async play(name, at, listener) {
    const [sound, output, nowMs] = [this.#sounds.get(name), this.#output, performance.now()];
    if (!sound || output?.context.state !== "running" || this.volumes.effects === 0) return;
    const nearness = clamp(1 - distance(at, listener) / ((sound.range ?? RANGE_DEFAULT) * UNIT));
    if (nearness === 0) return;
    const loaded = this.#loaded.get(sound) ?? {
      buffer: this.#load(output.context, sound, false),
      playedAtMs: -Infinity,
    };
    this.#loaded.set(sound, loaded);
    if (nowMs - loaded.playedAtMs < REPEAT_MS) return;
    loaded.playedAtMs = nowMs;
    const buffer = await loaded.buffer;
    if (!buffer || this.#playing >= PLAYING_MAX || (sound.asset && performance.now() - nowMs > LATE_MS)) return;
    const { context } = output;
    const playbackRate = 1 + (sound.vary ?? 0) * (2 * Math.random() - 1);
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate: Math.max(0.1, playbackRate) });
    const pan = PAN_MAX * Math.max(-1, Math.min(1, (at.x - listener.x) / (PAN_UNITS * UNIT)));
    source
      .connect(new GainNode(context, { gain: (sound.volume ?? 1) * nearness ** 2 }))
      .connect(new StereoPannerNode(context, { pan }))
      .connect(output.effects);
    this.#playing++;
    source.onended = () => this.#playing--;
    source.start();
  }

  #wake() {
    if (this.#output?.context.state === "suspended") this.#output.context.resume();
    // A game with no sounds leaves the device alone.
    if (this.#output || this.#sounds.size === 0) return;
    const context = new AudioContext();
    const limiter = new DynamicsCompressorNode(context, { threshold: -6, knee: 6 });
    limiter.connect(context.destination);
    const [effects, music] = [this.volumes.effects, this.volumes.music].map((volume) => {
      const fader = new GainNode(context, { gain: volume ** 2 });
      fader.connect(limiter);
      return fader;
    });
    this.#output = { context, effects, music };
    this.#playMusic();
  }

  async #playMusic() {
    const [sound, output] = [this.#sounds.get(this.#musicName), this.#output];
    // By what it is, so that it plays on through a reload and into a zone that has it too.
    const key = JSON.stringify(sound);
    if (!output || key === this.#music?.key) return;
    const { context } = output;
    this.#music?.fader.gain.setTargetAtTime(0, context.currentTime, CROSSFADE_SECONDS / 4);
    // One that is still on its way has not started, and never will.
    if (this.#music?.source.buffer) this.#music.source.stop(context.currentTime + CROSSFADE_SECONDS);
    this.#music = null;
    if (!sound) return;
    const [fader, source] = [new GainNode(context, { gain: 0 }), new AudioBufferSourceNode(context, { loop: true })];
    source.connect(fader).connect(output.music);
    this.#music = { key, fader, source };
    const buffer = await this.#load(context, sound, true);
    if (!buffer || this.#music?.source !== source) return;
    source.buffer = buffer;
    source.start();
    fader.gain.setTargetAtTime(sound.volume ?? 1, context.currentTime, CROSSFADE_SECONDS / 4);
  }

  /**
   * @param {AudioContext} context
   * @param {SoundSchema} sound
   * @param {boolean} isLoop
   */
  async #load(context, { asset, voices = [] }, isLoop) {
    try {
      // Decoding takes the buffer away, so it gets a copy.
      if (asset) return await context.decodeAudioData((await this.#assets.bytes(asset)).slice().buffer);
      const samples = await synthesise(voices, isLoop);
      const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
      buffer.copyToChannel(samples, 0);
      return buffer;
    } catch (error) {
      console.warn("A mod's sound cannot be played:", error);
      return null;
    }
  }
}
