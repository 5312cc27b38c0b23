// The messages between the two halves of a widget.
import type { LiveFrame, NotebookParts, StillFrame } from "./parts";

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

/** The parts that the base class draws. A snapshot has only the still frame. */
export type BaseParts = NotebookParts & { frame: StillFrame & Partial<LiveFrame> };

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
