// What surrounds every widget: its title, undo, code, progress, errors and notices.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./controls";
import { NotKept, SetAside } from "./Edits";
import { keepFocus } from "./focus";
import { followHand } from "./hand";
import { takeKeys } from "./keys";
import { useLink } from "./link";
import { Refusal } from "./Refusal";
import { useReveal } from "./reveal";

interface Props {
  /** The class under which the widget's own styles sit. */
  name: string;
  summary: string;
  hint: string;
  /** Buttons that share the hint's line. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Frame({ name, summary, hint, tools, children }: Props) {
  const link = useLink();
  const { frame, code } = link.parts;
  const [showsCode, setShowsCode] = useState(false);
  const ref = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    const [view, listening] = [ref.current as HTMLElement, new AbortController()];
    followHand(view, link, listening.signal);
    takeKeys(view, link, listening.signal);
    keepFocus(view, listening.signal);
    return () => listening.abort();
  }, []);

  return (
    <section
      ref={ref}
      class={`risknb ${name}`}
      aria-label={frame.title}
      data-lm-suppress-shortcuts="true"
      data-revision={frame.revision}
      data-settled={link.isSettled}
      tabIndex={-1}
    >
      <div class="rn-header">
        <strong class="rn-title">{frame.title}</strong>
        <div class="rn-about">
          <span class="rn-muted rn-cut" title={summary}>
            {summary}
          </span>
          {frame.origin && (
            <span class="rn-tag rn-cut" title={frame.origin}>
              {frame.origin}
            </span>
          )}
        </div>
        {link.frozen ? (
          <span class="rn-tag rn-tools">Snapshot: not live</span>
        ) : (
          <Tools showsCode={showsCode} onCode={() => setShowsCode(!showsCode)} />
        )}
      </div>
      {!link.frozen && (
        <div class="rn-hint-line">
          <Hint text={hint} />
          {link.isConnected && tools}
        </div>
      )}
      {showsCode && code && <Code code={code} />}
      <div
        class="rn-body"
        aria-busy={link.isConnected && (!!frame.busy || link.waiting)}
        inert={!link.isConnected}
      >
        {children}
      </div>
      <Messages />
      {/* A new one for each cause, so that the same words are placed and announced again. */}
      {frame.error && link.isConnected && <Refusal key={link.cause} text={frame.error} />}
    </section>
  );
}

function Tools({ showsCode, onCode }: { showsCode: boolean; onCode: () => void }) {
  const link = useLink();
  const { edited, canUndo, canRedo } = link.parts.frame;
  const isOff = !link.isConnected;
  return (
    <div class="rn-tools">
      {edited && <span class="rn-tag rn-edited">Edited</span>}
      <Button
        label="Return to the cell's own settings"
        disabled={isOff || !edited}
        onClick={() => link.act("reset")}
      >
        Reset
      </Button>
      <Button
        icon="undo"
        label="Undo"
        repeats
        disabled={isOff || !canUndo}
        onClick={() => link.act("undo")}
      />
      <Button
        icon="redo"
        label="Redo"
        repeats
        disabled={isOff || !canRedo}
        onClick={() => link.act("redo")}
      />
      <Button
        icon="code"
        label="Python that rebuilds this state"
        expanded={showsCode}
        onClick={onCode}
      >
        Code
      </Button>
    </div>
  );
}

/** Of fixed height: the hint, or what the widget is waiting for. Nothing below it moves. */
function Hint({ text }: { text: string }) {
  const link = useLink();
  const { busy } = link.parts.frame;
  return (
    <div class="rn-hint" role="status">
      {!link.isConnected ? (
        <b class="rn-disconnected">
          Disconnected from the kernel. Run this cell again to go on
          {link.isKept && link.parts.edits?.text ? ": your edits are kept" : ""}.
        </b>
      ) : link.waiting ? (
        <b>
          Waiting for the kernel, which may be compiling or running a cell. After a restart, run
          this cell again.
        </b>
      ) : busy ? (
        <>
          <progress value={busy.fraction} aria-label="Progress" />
          <span>{busy.stage || "Working"}…</span>
          <Button onClick={() => link.act("cancel")}>Cancel</Button>
        </>
      ) : (
        <span title={text}>{text}</span>
      )}
    </div>
  );
}

function Code({ code }: { code: string }) {
  const [copied, setCopied] = useState("");
  const copy = () => navigator.clipboard.writeText(code).then(() => setCopied(code));
  return (
    <div ref={useReveal()} class="rn-code">
      <textarea
        readOnly
        aria-label="Python code"
        value={code}
        rows={Math.min(code.split("\n").length, 12)}
        wrap="off"
      />
      {navigator.clipboard && <Button onClick={copy}>{copied === code ? "Copied" : "Copy"}</Button>}
    </div>
  );
}

/** Below the controls, so that a message never moves what the hand is holding. */
function Messages() {
  const link = useLink();
  if (link.frozen || !link.isConnected) return null;
  const { frame, variables = [] } = link.parts;
  const { notices = [] } = frame;
  return (
    <>
      <div class="rn-messages" aria-live="polite">
        <NotKept />
        <SetAside />
        {notices.map(([topic, text]) => (
          <div key={topic} class="rn-message rn-notice">
            <span>{text}</span>
            <Button
              icon="close"
              label="Dismiss"
              onClick={() => link.act("dismiss", { notice: topic })}
            />
          </div>
        ))}
      </div>
      {variables.length > 0 && (
        <div class="rn-variables">
          Kept in step with{" "}
          {variables.map((name) => (
            <code key={name}>{name}</code>
          ))}
        </div>
      )}
    </>
  );
}
