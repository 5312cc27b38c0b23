// The messages between the two halves of a widget.
import type { KeptEdits } from "./host";

/** JSON text, and the typed arrays that it refers to. A snapshot has them in base64. */
export interface Part {
  json: string;
  buffers: (DataView | string)[];
}

export interface Gesture {
  gesture: string;
  details: object;
  /** False in the middle of a drag, and for gestures that only look. */
  final: boolean;
  token: string;
}

/** The part that every widget and every snapshot has. */
export interface StillFrame {
  /** Counts the updates that Python has sent. */
  revision: number;
  /** Counts the changes of state. */
  commits: number;
  title: string;
  origin: string | null;
  edited: boolean;
}

/** What a live widget adds to that. */
interface LiveFrame {
  id: string;
  /** The token of the last gesture that Python has dealt with. */
  token: string | null;
  error: string | null;
  notices: [topic: string, text: string][];
  busy: { stage: string; fraction: number } | null;
  canUndo: boolean;
  canRedo: boolean;
  /** The parts that a snapshot has null for, since it cannot show them. */
  liveOnly: string[];
}

export interface EditsPart extends KeptEdits {
  /** There are edits, and no file holds them. */
  needsHost: boolean;
  aside: [number: number, words: string, reason: string][];
}

/** The parts that the base class draws. A snapshot has only the frame. */
export interface BaseParts {
  frame: StillFrame & Partial<LiveFrame>;
  edits?: EditsPart;
  code?: string;
  variables?: string[];
}

/** A part that Python draws in the background. The old value stays until the new one is ready. */
export interface Later<Value> {
  value: Value | null;
  error: string | null;
  stale: boolean;
}

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** A copy of a buffer's bytes, since a typed array needs them aligned. */
export function bytesOf(buffer: DataView | string): ArrayBuffer {
  if (typeof buffer === "string")
    return Uint8Array.from(atob(buffer), (c) => c.charCodeAt(0)).buffer;
  return new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength).slice().buffer;
}

export function decode({ json, buffers }: Part): unknown {
  if (buffers.length === 0) return JSON.parse(json);
  return JSON.parse(json, (_, value) => {
    const buffer = buffers[value?.$buffer];
    return buffer === undefined
      ? value
      : new ARRAYS[value.dtype as keyof typeof ARRAYS](bytesOf(buffer));
  });
}
