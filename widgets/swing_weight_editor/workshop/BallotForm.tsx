import { useLayoutEffect, useState } from "preact/hooks";
import { Button } from "../../shared/controls";
import { colour, css } from "../../shared/format";
import { useLink } from "../../shared/link";
import { useReveal } from "../../shared/reveal";
import type { ScenarioPicture, WorkshopPicture } from "../parts";

const START = 50;

/** By name, since the model may gain or lose a scenario while the form is open. */
const keyOf = (scenario: string, column?: number) => `${column} ${scenario}`;

interface Props {
  scenarios: ScenarioPicture[];
  ballots: WorkshopPicture["ballots"];
  close: () => void;
}

/** It takes the editor's place, and starts even and in the table's order, so nothing anchors. */
export function BallotForm({ scenarios, ballots, close }: Props) {
  const link = useLink();
  const [scores, setScores] = useState<Record<string, number>>({});
  const [before] = useState(ballots.length);
  // It stays, with all that was entered, until Python has accepted the ballot.
  useLayoutEffect(() => void (ballots.length > before && close()), [ballots.length]);
  useLayoutEffect(() => form.current?.querySelector("input")?.focus({ preventScroll: true }), []);
  const form = useReveal<HTMLFormElement>();

  function send(file: boolean) {
    if (!form.current?.reportValidity()) return;
    const fields = new FormData(form.current);
    const scored = scenarios.map(({ name, swings }) => [
      name,
      {
        rating: scores[keyOf(name)] ?? START,
        scores: Object.fromEntries(
          swings.map(({ column }) => [column, scores[keyOf(name, column)] ?? START]),
        ),
      },
    ]);
    link.act("ballot", {
      ...Object.fromEntries(fields),
      scenarios: Object.fromEntries(scored),
      file,
    });
  }

  const slider = (key: string, text: string, label: string, hue?: string) => (
    <label key={key} class="rn-vote">
      <span class="rn-cut" title={text}>
        {text}
      </span>
      <input
        type="range"
        aria-label={label}
        max={100}
        value={scores[key] ?? START}
        style={{ "--fill": css((scores[key] ?? START) / 100), "--colour": hue }}
        onInput={({ currentTarget }) =>
          setScores({ ...scores, [key]: currentTarget.valueAsNumber })
        }
      />
      <span>{scores[key] ?? START}</span>
    </label>
  );

  return (
    <form
      ref={form}
      class="rn-ballot"
      data-draft="true"
      onSubmit={(event) => event.preventDefault()}
    >
      <input
        name="name"
        class="rn-field"
        placeholder="Your name or role"
        aria-label="Your name or role"
        required
        autocomplete="off"
      />
      <p>Give 100 to the swing that would worry you most, and score the others against it.</p>
      <div class="rn-pair">
        {scenarios.map(({ name, description, swings }) => (
          <div key={name}>
            <strong>{name}</strong> <span class="rn-note">{description}</span>
            {scenarios.length > 1 &&
              slider(keyOf(name), "Against the other scenarios", `My rating of ${name}`)}
            {swings
              .toSorted((a, b) => a.column - b.column)
              .map((swing) =>
                slider(
                  keyOf(name, swing.column),
                  swing.words,
                  `My score of ${swing.name}`,
                  colour(swing.slot),
                ),
              )}
          </div>
        ))}
      </div>
      <textarea
        name="note"
        class="rn-field"
        placeholder="Why these weights?"
        aria-label="Why these weights?"
      />
      <div class="rn-line-of">
        <Button onClick={() => send(false)}>Hand in</Button>
        <Button icon="download" onClick={() => send(true)}>
          Save as my file
        </Button>
        <Button onClick={close}>Close</Button>
      </div>
    </form>
  );
}
