import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Menu, NumberField, SearchField, useDraft } from "../shared/controls";
import { chance, clamp, colour, css, severity } from "../shared/format";
import { useLink } from "../shared/link";
import { Stack } from "../shared/marks";
import { useReveal } from "../shared/reveal";
import type { Event, Parts } from "./parts";

const PACE_MS = 700;
const HEADINGS = 64;

export function Timeline({
  journey,
  choice,
  mixture,
  curves,
}: Pick<Parts, "journey" | "choice" | "mixture" | "curves">) {
  const link = useLink();
  const steps = journey?.events.length ?? mixture.steps;
  const step = Math.min(link.held("step", choice.step), steps);
  const [isPlaying, setPlaying] = useState(false);
  const go = (step: number) => link.act("set", { step }, { key: "step", value: step });
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setTimeout(() => (step < steps ? go(step + 1) : setPlaying(false)), PACE_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, step, steps]);
  function play() {
    if (!isPlaying && step === steps) go(1);
    setPlaying(!isPlaying);
  }
  const isOwn = journey?.name === null;
  const ref = useReveal(journey && `${journey.name} ${steps}`);
  const strip = useRef<HTMLDivElement>(null);
  // Only the strip scrolls: the notebook stays where it is while a sequence plays.
  useLayoutEffect(() => {
    const event = strip.current?.querySelector<HTMLElement>(".rn-is-chosen");
    if (!strip.current || !event) return;
    const { scrollLeft, clientWidth } = strip.current;
    const { offsetLeft: left, offsetWidth: width } = event;
    // With room for the headings on its left, and for the next event on its right.
    strip.current.scrollLeft = clamp(scrollLeft, left + 2 * width - clientWidth, left - HEADINGS);
  }, [step, steps, journey?.name]);

  return (
    <div ref={ref}>
      <div class="rn-heading">
        <strong class="rn-cut">
          {!journey ? "One sequence" : isOwn ? "Your sequence" : `Sequence ${journey.name}`}
        </strong>
        {journey && !isOwn ? (
          <>
            <Button label="Make it your own sequence, to edit" onClick={() => link.act("copy")}>
              Edit a copy
            </Button>
            <Button
              icon="close"
              label="Put this sequence away"
              onClick={() => link.act("pick", { row: null })}
            />
          </>
        ) : (
          <Button
            icon="plus"
            repeats
            label="An event of the slider’s intensity"
            onClick={() => link.act("add_event")}
          >
            Add an event
          </Button>
        )}
        {!link.frozen && (
          <SearchField label="Find a sequence" onFind={(text) => link.act("find", { text })} />
        )}
      </div>
      <div class="rn-labelled">
        <Button
          icon={isPlaying ? "pause" : "play"}
          label={isPlaying ? "Pause" : "Play"}
          onClick={play}
        />
        <input
          type="range"
          aria-label="Step"
          min={1}
          max={steps}
          value={step}
          disabled={link.frozen}
          style={{ "--fill": css((step - 1) / (steps - 1 || 1)) }}
          onInput={({ currentTarget }) => go(currentTarget.valueAsNumber)}
        />
        <span class="rn-note">
          {step} of {steps}
        </span>
      </div>
      {!journey && (
        <p class="rn-muted">
          Click a dot to follow its sequence, or add events of your own and watch the belief move.
        </p>
      )}
      {journey && (
        // biome-ignore lint/a11y: a region that scrolls must take the focus
        <div
          ref={strip}
          class={isOwn ? "rn-events rn-own" : "rn-events"}
          role="group"
          aria-label="Events"
          // biome-ignore lint/a11y: likewise
          tabIndex={0}
        >
          <div class="rn-note rn-names">
            <span>event</span>
            <span>belief</span>
            {curves.intensities && <span>intensity</span>}
            <span>{curves.outcome}</span>
            {isOwn && <span>expected</span>}
          </div>
          {journey.events.map((event, at) => (
            <div key={at} class={at === step - 1 ? "rn-is-chosen" : undefined}>
              <span class="rn-note">
                {event.label}
                {isOwn && (
                  <Button
                    icon="close"
                    label={`Remove event ${event.label}`}
                    onClick={() => link.act("remove_event", { at })}
                  />
                )}
              </span>
              <span
                class="rn-computed"
                title={event.belief
                  .map((share, state) => `state ${state}: ${chance(share)}`)
                  .join(", ")}
              >
                <Stack shares={event.belief} colourOf={colour} />
              </span>
              {isOwn ? (
                <Editable {...{ event, at, curves }} expected={journey.expected?.[at] ?? []} />
              ) : (
                <>
                  {event.intensity !== null && <span>{+event.intensity.toPrecision(2)}</span>}
                  <span class="rn-cut">
                    {event.seen === null
                      ? "–"
                      : curves.outcome === "damage"
                        ? curves.levels[event.seen]
                        : +event.seen.toPrecision(3)}
                  </span>
                </>
              )}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

function Editable({
  event,
  at,
  curves,
  expected,
}: {
  event: Event;
  at: number;
  curves: Parts["curves"];
  expected: number[];
}) {
  const link = useLink();
  const { intensity, seen, label } = event;
  const change = (changes: object) => link.act("event", { at, intensity, seen, ...changes });
  const response = useDraft(
    `${seen ?? ""}`,
    (text) => change({ seen: text ? Number(text) : null }),
    true,
  );
  const odds = expected
    .map((share, level) => `${curves.levels[level]}: ${chance(share)}`)
    .join(", ");
  return (
    <>
      {intensity !== null && (
        <NumberField
          label={`Intensity of event ${label}`}
          value={intensity}
          onCommit={(intensity) => change({ intensity })}
        />
      )}
      {curves.outcome === "damage" ? (
        <Menu<number | null>
          label={`Damage seen in event ${label}`}
          value={seen}
          options={[[null, "?"], ...curves.levels.entries()]}
          onChange={(seen) => change({ seen })}
        />
      ) : (
        <input
          type="number"
          step="any"
          class="rn-field rn-number"
          placeholder="?"
          aria-label={`Response seen in event ${label}`}
          {...response}
        />
      )}
      <span class="rn-expected" title={`Expected ${curves.outcome}. ${odds}`}>
        <Stack shares={expected} colourOf={(level) => severity(level / (expected.length - 1))} />
      </span>
    </>
  );
}
