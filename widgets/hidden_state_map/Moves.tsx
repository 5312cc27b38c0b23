import { Menu } from "../shared/controls";
import { chance, colour, css, percent } from "../shared/format";
import { useLink } from "../shared/link";
import { Slider } from "../shared/Slider";
import type { Parts } from "./parts";

export function Moves({ moves, choice }: Pick<Parts, "moves" | "choice">) {
  const link = useLink();
  const { intensity, position, matrix, backward } = moves;
  const sizes = Array.from({ length: Math.max(8, choice.states) }, (_, at) => at + 1);
  const state = (at: number) => (
    <span style={{ "--colour": colour(at) }}>
      <i class="rn-swatch" /> {at}
    </span>
  );
  return (
    <div>
      <div class="rn-heading">
        <strong>Transitions</strong>
        <span class="rn-note">{intensity === null ? "in one step" : "in one event"}</span>
        {choice.canChange && (
          <div class="rn-tools">
            <Menu
              label="Number of states"
              waitsForEnter
              value={choice.states}
              options={sizes.map((size) => [size, size > 1 ? `${size} states` : "1 state"])}
              onChange={(n_states) => link.act("set", { n_states })}
            />
          </div>
        )}
      </div>
      {intensity !== null && (
        <div class="rn-labelled">
          Intensity
          <Slider
            label="Intensity"
            value={position}
            max={100}
            step={1}
            colour="var(--rn-accent)"
            gesture={["slide", {}, "position"]}
            typed={{
              value: +intensity.toPrecision(3),
              onCommit: (intensity) => link.act("set", { intensity }),
            }}
          />
        </div>
      )}
      <table class="rn-grid rn-matrix rn-computed" aria-label="Transition matrix">
        <thead>
          <tr>
            <th>from \ to</th>
            {matrix.map((_, to) => (
              <th key={to}>{state(to)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {matrix.map((row, from) => (
            <tr key={from}>
              <th>{state(from)}</th>
              {row.map((share, to) => (
                <td
                  key={to}
                  class={to < from ? "rn-backward" : undefined}
                  title={chance(share)}
                  style={{ "--share": css(0.55 * Math.sqrt(share)) }}
                >
                  <span class={share < 0.005 ? "rn-note" : undefined}>{percent(share)}</span>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <div class="rn-note">
        <i class="rn-swatch rn-backward" /> backward, to a sounder state: {chance(backward)} of the
        table’s moves
      </div>
    </div>
  );
}
