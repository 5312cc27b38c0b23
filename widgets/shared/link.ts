// A widget's connection to Python, shared by all its views.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Touch } from "./hand";
import type { BaseParts, Gesture } from "./wire";

/** A control's own value, shown in place of Python's until Python has caught up. */
export interface Hold {
  key: string;
  value: unknown;
  /** More values are on their way. */
  dragging?: boolean;
}

type Pending = Gesture & { key?: string; touch?: Touch };

const PATIENCE_MS = 500;
const RESEND_MS = 4000;

/**
 * One gesture is in flight at a time. Of those that wait, only the newest of each control is kept,
 * so a slow kernel builds up no backlog.
 */
export class Link<Parts = object> {
  parts = {} as Parts & BaseParts;
  /** Python has not answered for a while. */
  waiting = false;
  /** The kernel that has the widget can be reached, as far as the host says. */
  isConnected = true;
  /** A notebook holds the edits. */
  isKept = false;
  /** The control that the hand used last. */
  touch: Touch | undefined;
  /** The control behind the last change that Python has answered, and so behind any error. */
  cause: Touch | undefined;
  readonly views = new Set<() => void>();
  private readonly holds = new Map<string, Hold>();
  private readonly id = Math.random().toString(36).slice(2);
  private count = 0;
  private queue: Pending[] = [];
  private inFlight: Pending | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** Without `send`, the widget is a snapshot. */
  constructor(private readonly send?: (gesture: Gesture) => void) {}

  get frozen(): boolean {
    return this.send === undefined;
  }

  /** Whether all that is on screen has come from Python. */
  get isSettled(): boolean {
    return !this.inFlight && this.holds.size === 0;
  }

  /** A gesture that changes something. */
  act(gesture: string, details: object = {}, hold?: Hold): void {
    if (this.frozen || !this.isConnected) return;
    if (hold) this.holds.set(hold.key, hold);
    this.enqueue(gesture, details, !hold?.dragging, hold?.key, this.touch);
    this.redraw();
  }

  /** Show a value that Python is not told about yet. */
  preview(hold: Hold): void {
    this.holds.set(hold.key, hold);
    this.redraw();
  }

  /** A gesture that only asks for something to draw. */
  look(gesture: string, details: object): void {
    if (!this.frozen && this.isConnected) this.enqueue(gesture, details, false, gesture);
  }

  held<Value>(key: string, fromPython: Value): Value {
    const hold = this.holds.get(key);
    return hold ? (hold.value as Value) : fromPython;
  }

  isPending(key: string): boolean {
    return this.inFlight?.key === key || this.queue.some((each) => each.key === key);
  }

  /** Whether Python has yet to answer this control's gesture. */
  awaits(control: Element): boolean {
    return [this.inFlight, ...this.queue].some((each) => each?.touch?.control === control);
  }

  isOurs(token: string): boolean {
    return token.startsWith(this.id);
  }

  receive(changed: object): void {
    this.parts = { ...this.parts, ...changed };
    if (this.inFlight && this.inFlight.token === this.parts.frame.token) {
      this.cause = this.inFlight.touch ?? this.cause;
      this.stop();
      this.sendNext();
      for (const { key, dragging } of this.holds.values()) {
        if (!dragging && !this.isPending(key)) this.holds.delete(key);
      }
    }
    this.redraw();
  }

  setConnected(isConnected: boolean): void {
    this.isConnected = isConnected;
    this.redraw();
  }

  setKept(isKept: boolean): void {
    if (isKept === this.isKept) return;
    this.isKept = isKept;
    this.redraw();
  }

  /** Wait no longer for the gesture in flight. */
  stop(): void {
    clearTimeout(this.timer);
    this.inFlight = undefined;
    this.waiting = false;
  }

  private enqueue(
    gesture: string,
    details: object,
    final: boolean,
    key?: string,
    touch?: Touch,
  ): void {
    const replaced = this.queue.at(-1);
    if (key !== undefined && replaced?.key === key) this.queue.pop();
    this.queue.push({ gesture, details, final, key, touch, token: `${this.id}-${++this.count}` });
    if (!this.inFlight) this.sendNext();
  }

  private sendNext(): void {
    this.inFlight = this.queue.shift();
    if (!this.inFlight) return;
    const { key, touch, ...gesture } = this.inFlight;
    this.send?.(gesture);
    this.timer = setTimeout(() => {
      this.waiting = true;
      this.redraw();
      this.resendLater(gesture, RESEND_MS);
    }, PATIENCE_MS);
  }

  /** A dropped connection can lose a message. Python knows a repeat by its token. */
  private resendLater(gesture: Gesture, delay: number): void {
    this.timer = setTimeout(() => {
      this.send?.(gesture);
      this.resendLater(gesture, delay * 2);
    }, delay);
  }

  private redraw(): void {
    for (const view of this.views) view();
  }
}

/** A new object for each drawing, so that every component that uses the link is drawn again. */
export const LinkContext = createContext({ link: new Link() });

export const useLink = (): Link => useContext(LinkContext).link;
