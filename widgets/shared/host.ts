// What a live widget and the Lab extension know of each other. Other hosts have no extension.
import type { EditsPart } from "./parts";

/** The user's edits, as a cell's metadata is to hold them. */
export type KeptEdits = Pick<EditsPart, "place" | "text">;

/** What the widget shows now, to go in its cell's output. */
export interface Still {
  /** Counts the changes of state, to tell whether an output is out of date. */
  commits: number;
  /** The frozen parts, as JSON that is safe inside a script element. */
  state: () => string;
  /** The plain table, if the kernel has sent it for this state. */
  table: string | null;
}

export interface Guest {
  /** The id of the widget's model. */
  readonly id: string;
  still(): Still;
  setConnected(isConnected: boolean): void;
  /** Stop keeping edits in the notebook. */
  leave(): void;
}

export interface Host {
  /** Introduces the widget, with its present edits. Gives whether a notebook now holds them. */
  keep(guest: Guest, edits: KeptEdits): boolean;
  /** The widget was closed. */
  release(guest: Guest): void;
}

declare global {
  var risknbHost: Host | undefined;
}
