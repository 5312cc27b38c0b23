// A live widget's stay in a notebook: its edits and its snapshot go to the Lab extension.
import type { Guest, Still } from "./host";
import type { Link } from "./link";
import type { EditsPart, StillFrame } from "./parts";
import type { Part } from "./wire";

const REST_MS = 300;

/**
 * The snapshot is made of the parts that the browser already has, and only when the notebook is
 * saved. The kernel adds nothing but the plain table, which is asked for once the hand rests.
 */
export class Stay implements Guest {
  private table: { commits: number; html: string } | undefined;
  private offered: EditsPart | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly link: Link,
    private readonly drawn: () => Record<string, Part>,
    private readonly askForTable: () => void,
  ) {}

  get id(): string {
    return this.link.parts.frame.id ?? "";
  }

  /** Python has sent something. */
  update(): void {
    const { link } = this;
    const { edits, frame } = link.parts;
    if (!edits || !globalThis.risknbHost) return;
    if (edits !== this.offered) link.setKept(globalThis.risknbHost.keep(this, edits));
    this.offered = edits;
    clearTimeout(this.timer);
    if (frame.commits > 0 && frame.commits !== this.table?.commits)
      this.timer = setTimeout(
        () => link.isConnected && link.isSettled && this.askForTable(),
        REST_MS,
      );
  }

  receiveTable(commits: number, html: string): void {
    this.table = { commits, html };
  }

  end(): void {
    clearTimeout(this.timer);
    globalThis.risknbHost?.release(this);
  }

  still(): Still {
    const { revision, commits, title, origin, edited, liveOnly = [] } = this.link.parts.frame;
    const frame: StillFrame = { revision, commits, title, origin, edited };
    const parts: Record<string, Part> = { ...this.drawn(), frame: asPart(frame) };
    for (const name of liveOnly) parts[name] = asPart(null);
    const inBase64 = (_: string, value: unknown) =>
      value instanceof DataView ? base64(value) : value;
    return {
      commits,
      state: () => JSON.stringify(parts, inBase64).replaceAll("<", "\\u003c"),
      table: this.table?.commits === commits ? this.table.html : null,
    };
  }

  setConnected(isConnected: boolean): void {
    this.link.setConnected(isConnected);
  }

  leave(): void {
    this.link.act("leave");
  }
}

const asPart = (value: unknown): Part => ({ json: JSON.stringify(value), buffers: [] });

function base64({ buffer, byteOffset, byteLength }: DataView): string {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
