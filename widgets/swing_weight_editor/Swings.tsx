import { useRef, useState } from "preact/hooks";
import { Button, TextField } from "../shared/controls";
import { clamp, colour, percent } from "../shared/format";
import { drag } from "../shared/hooks";
import { Icon } from "../shared/Icon";
import { useLink } from "../shared/link";
import { useReveal } from "../shared/reveal";
import { Slider } from "../shared/Slider";
import { AttributeDetails } from "./AttributeDetails";
import { Candidates } from "./Candidates";
import type { Parts, ScenarioPicture } from "./parts";
import type { BandOf } from "./workshop/props";

interface Props {
  scenario: ScenarioPicture;
  candidates: Parts["candidates"];
  opened: Parts["function"];
  bandOf: BandOf;
}

const moved = (order: number[], column: number, place: number) =>
  order.filter((each) => each !== column).toSpliced(place, 0, column);

/** One scenario's swings, largest first. They keep their places while the pointer holds a control. */
export function Swings({ scenario, candidates, opened, bandOf }: Props) {
  const link = useLink();
  const list = useRef<HTMLOListElement>(null);
  const [pinned, pin] = useState<number[] | null>(null);
  const details = { scenario: scenario.name };
  const key = `order${scenario.name}`;
  const byScore = scenario.swings.map(({ column }) => column);
  const order = pinned ?? link.held(key, byScore);
  const swings = scenario.swings.toSorted(
    (a, b) => order.indexOf(a.column) - order.indexOf(b.column),
  );
  const hasUnused = candidates.some(({ columns }) =>
    columns.some(({ column }) => !byScore.includes(column)),
  );

  const reorder = (columns: number[], centroid = false) =>
    link.act("order", { ...details, columns, centroid }, { key, value: columns });

  function hold(press: PointerEvent) {
    if ((press.target as Element).closest(".rn-grip")) return;
    if (press.button === 0) pin(order);
    drag(
      press,
      () => {},
      () => pin(null),
    );
  }

  function carry(press: PointerEvent, column: number) {
    const bottoms = [...(list.current?.children ?? [])].map(
      (row) => row.getBoundingClientRect().bottom,
    );
    let next = order;
    drag(
      press,
      ({ clientY }) => {
        next = moved(order, column, bottoms.filter((bottom) => bottom < clientY).length);
        pin(next);
      },
      () => {
        if (next.join() !== order.join()) reorder(next);
        pin(null);
      },
    );
  }

  function step(event: KeyboardEvent, column: number) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    reorder(moved(order, column, clamp(order.indexOf(column) + by, 0, order.length - 1)));
  }

  return (
    <div class="rn-below rn-swings">
      <div class="rn-heading">
        <strong>Swings in</strong>
        <TextField
          label="Name of the scenario"
          value={scenario.name}
          onCommit={(name) => link.act("rename", { ...details, name })}
        />
        <div class="rn-tools">
          <Button
            icon="close"
            label="Remove this scenario"
            onClick={() => link.act("remove_scenario", details)}
          />
        </div>
      </div>
      <ol ref={list} onPointerDown={hold}>
        {swings.map((swing) => {
          const { column, name } = swing;
          const isOpen = opened?.column === column;
          const toggle = () => link.act("open", { column: isOpen ? null : column });
          return (
            <li key={column} class="rn-swing" style={{ "--colour": colour(swing.slot) }}>
              <button
                type="button"
                class="rn-grip"
                aria-label={`Move ${name} with the arrow keys`}
                title="Drag to reorder; the scores stay with the places"
                disabled={link.frozen}
                onPointerDown={(press) => carry(press, column)}
                onKeyDown={(event) => step(event, column)}
              >
                <Icon name="grip" />
              </button>
              <div class="rn-words">
                <span class="rn-cut" title={swing.words}>
                  {swing.words}
                </span>
                {swing.crowded && (
                  <span
                    class="rn-warning"
                    title="Nine assets in ten share the lowest fifth of this scale. Try Log or Clipped."
                  >
                    skewed
                  </span>
                )}
              </div>
              <Button
                icon="curve"
                label={`Direction and value function of ${name}`}
                expanded={isOpen}
                onClick={toggle}
              />
              <Slider
                label={`Swing score of ${name}`}
                value={swing.score}
                max={100}
                step={1}
                gesture={["score", { ...details, column }, "score"]}
                colour={colour(swing.slot)}
                band={bandOf(scenario.name, column)}
              />
              <span class="rn-weight rn-computed">{percent(swing.weight)}</span>
              {isOpen && <AttributeDetails {...{ swing, opened }} scenario={scenario.name} />}
            </li>
          );
        })}
      </ol>
      <div class="rn-line-of">
        {hasUnused && <AddAttribute {...{ candidates }} used={byScore} scenario={scenario.name} />}
        {swings.length > 1 && (
          <Button
            label="Rank-order-centroid scores, from the order alone"
            onClick={() => reorder(order, true)}
          >
            Score from the order
          </Button>
        )}
      </div>
    </div>
  );
}

interface AddProps {
  candidates: Parts["candidates"];
  used: number[];
  scenario: string;
}

function AddAttribute({ candidates, used, scenario }: AddProps) {
  const link = useLink();
  const [isOpen, setOpen] = useState(false);
  const holder = useReveal(isOpen);
  function add(column: number) {
    link.act("add_swing", { scenario, column });
    setOpen(false);
  }
  return (
    <>
      <Button icon="plus" expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Add attribute
      </Button>
      {isOpen && (
        <div ref={holder} class="rn-unused">
          <Candidates topics={candidates} {...{ used }} onChoose={add} />
        </div>
      )}
    </>
  );
}
