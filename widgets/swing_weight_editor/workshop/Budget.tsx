import { scaleLinear } from "d3-scale";
import { useRef } from "preact/hooks";
import { Axes } from "../../shared/Axes";
import { Menu, NumberField, Toggles } from "../../shared/controls";
import { amount, chance, clamp, colour, whole } from "../../shared/format";
import { drag, useWidth } from "../../shared/hooks";
import { useLink } from "../../shared/link";
import { Table } from "../../shared/Table";
import type { BudgetPicture } from "../parts";
import type { Props } from "./props";

const WAYS = ["Best choice", "Top down"];
const HEIGHT = 240;

export function Budget({ workshop: { cost, budget }, columns, found, fade }: Props<BudgetPicture>) {
  const link = useLink();
  const numbers = columns.filter(({ states }) => !states);
  const options: [number | null | undefined, string][] = [
    ...(cost ? [] : [[undefined, "Choose…"] as [undefined, string]]),
    [null, "the same for all"],
    ...numbers.map(({ column, name }): [number, string] => [column, name]),
  ];
  const setCost = (column: number | null | undefined, unit_cost: number) =>
    link.act("cost", { column: column ?? null, unit_cost });
  return (
    <>
      <div class="rn-line-of rn-wide">
        A repair costs
        <Menu
          label="Cost column"
          waitsForEnter
          value={cost?.[0]}
          options={options}
          onChange={(column) => setCost(column, cost?.[1] ?? 1)}
        />
        {cost && (
          <>
            ×
            <NumberField
              label="Unit cost"
              value={cost[1]}
              onCommit={(unit) => setCost(cost[0], unit)}
            />
            <div class="rn-tools">
              Budget
              <NumberField
                label="Budget, typed"
                value={link.held("budget", budget ?? 0)}
                onCommit={(budget) => link.act("set", { budget })}
              />
            </div>
          </>
        )}
      </div>
      {found && <Restores restores={found.restores} />}
      {found && (
        <div class="rn-pair">
          <Curves {...{ found, budget }} />
          <div class={fade}>
            {found.outcomes && (
              <Table label="What the budget buys" heads={["Way", ">Repairs", ">Spent", ">Benefit"]}>
                {found.outcomes.map(([repairs, spent, share], way) => (
                  <tr key={way}>
                    <th style={{ "--colour": colour(way) }}>
                      <i class="rn-swatch" /> {WAYS[way]}
                    </th>
                    <td class="rn-figure">{whole(repairs)}</td>
                    <td class="rn-figure">{amount(spent)}</td>
                    <td class="rn-figure">
                      <b>{chance(share)}</b>
                    </td>
                  </tr>
                ))}
              </Table>
            )}
            <p class="rn-note">
              {budget === null && "Drag in the chart to set a budget. "}
              {found.basis}
              {found.committed > 0 &&
                ` The must-fix list costs ${amount(found.committed)}, the grey band.`}
              {found.unproven > 1e-4 &&
                ` A choice up to ${chance(found.unproven)} better may exist.`}
            </p>
            {found.problems.map((problem) => (
              <p key={problem} class="rn-warned">
                {problem}
              </p>
            ))}
          </div>
        </div>
      )}
    </>
  );
}

function Restores({ restores }: Pick<BudgetPicture, "restores">) {
  const link = useLink();
  function toggle(position: number) {
    const kept = restores.filter(([, , isRestored], at) => isRestored !== (at === position));
    link.act("restores", { columns: kept.map(([column]) => column) });
  }
  return (
    <div class="rn-line-of rn-restores">
      It restores
      <Toggles
        label="What a repair restores"
        options={restores.map(([, name, isRestored]) => [name, isRestored])}
        onPress={toggle}
      />
    </div>
  );
}

function Curves({
  found: { curves, committed },
  budget,
}: {
  found: BudgetPicture;
  budget: number | null;
}) {
  const link = useLink();
  const [ref, width] = useWidth<HTMLDivElement>();
  const shown = link.held("budget", budget);
  const all = curves[0]?.at(-1)?.[0] || 1;
  // Real budgets are a sliver of the whole, so the axis follows the budget, but never under the hand.
  const [end, isDragging] = [useRef(0), useRef(false)];
  const money = shown || all;
  if (
    !isDragging.current &&
    (money > 0.9 * end.current || money < 0.1 * end.current || end.current > 1.5 * all)
  )
    end.current =
      scaleLinear([0, Math.max(Math.min(3 * money, all), 1.2 * committed)], [0, 1])
        .nice(5)
        .domain()[1] ?? 1;
  const x = scaleLinear([0, end.current], [44, width - 20]);
  const highest = Math.max(
    ...curves.map(
      (curve) =>
        scaleLinear(
          curve.map(([c]) => c),
          curve.map(([, s]) => s),
        ).clamp(true)(end.current) || 0,
    ),
  );
  const y = scaleLinear([0, 100 * highest || 1], [HEIGHT - 36, 20]).nice(4);

  function set(value: number, dragging: boolean) {
    const budget = +clamp(value, 0, end.current).toPrecision(3);
    isDragging.current = dragging;
    link.act("set", { budget }, { key: "budget", value: budget, dragging });
  }
  function onPointerDown(press: PointerEvent) {
    let value = 0;
    const move = ({ clientX }: PointerEvent) => {
      value = x.invert(clientX - (ref.current?.getBoundingClientRect().left ?? 0));
      set(value, true);
    };
    if (press.button === 0) move(press);
    drag(press, move, () => set(value, false));
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) set((shown ?? 0) + (step * end.current) / 50, false);
    if (step) event.preventDefault();
  }

  return (
    <div
      ref={ref}
      class="rn-curves"
      role="slider"
      tabIndex={0}
      aria-label="Budget"
      aria-valuenow={shown ?? 0}
      aria-valuemax={Math.max(end.current, shown ?? 0)}
      {...{ onPointerDown, onKeyDown }}
    >
      <svg width={width} height={HEIGHT} aria-hidden="true">
        <rect
          class="rn-committed"
          x={x(0)}
          y={20}
          width={Math.max(x(committed) - x(0), 0)}
          height={HEIGHT - 56}
        />
        <Axes
          {...{ x, y }}
          xTicks={x.ticks(5)}
          yTicks={y.ticks(4)}
          xLabel="money"
          yLabel="share of all benefit (%)"
        />
        <svg width={Math.max(width - 20, 0)} aria-hidden="true">
          {curves.map((curve, way) => (
            <polyline
              key={way}
              stroke={colour(way)}
              points={curve.map(([cost, share]) => `${x(cost)},${y(100 * share)}`).join(" ")}
            />
          ))}
        </svg>
        {shown !== null && (
          <g class="rn-budget-line" transform={`translate(${x(Math.min(shown, end.current))} 0)`}>
            <line y1={16} y2={HEIGHT - 36} />
            <circle cy={HEIGHT - 36} r={5} />
            <text y={11} text-anchor={shown > 0.9 * end.current ? "end" : "middle"}>
              {amount(shown)}
            </text>
          </g>
        )}
      </svg>
    </div>
  );
}
