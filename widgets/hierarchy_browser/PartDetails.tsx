import { scaleLinear } from "d3-scale";
import { Axes } from "../shared/Axes";
import { amount, chance, colour, percent } from "../shared/format";
import { useWidth } from "../shared/hooks";
import { ShareCell, Table } from "../shared/Table";
import { Card, Goto, Option } from "./Card";
import type { Part } from "./parts";

const HEIGHT = 130;

export function Actions({ part: { actions, structure } }: { part: Part }) {
  return (
    <Card title="What to do" note={`for ${structure}, by expected utility`}>
      <Table label="Actions" heads={["Action", ">Cost", ">Fails", ">Utility"]}>
        {actions.map(([name, cost, fails, , utility, , best]) => (
          <Option
            key={name}
            verdict={best && "best"}
            figures={[amount(cost), chance(fails), amount(utility)]}
          >
            {name}
          </Option>
        ))}
      </Table>
    </Card>
  );
}

export function Inspections({ part: { inspections } }: { part: Part }) {
  return (
    <Card title="Inspect first?" note={inspections.some((row) => row[5]) ? "" : "it would not pay"}>
      <Table label="Inspections" heads={["Component", ">Worth", ">Cost"]}>
        {inspections.map(([node, name, value, cost, , pays]) => (
          <Option
            key={node}
            verdict={pays && "pays"}
            figures={[amount(value < 1e-9 * cost ? 0 : value), amount(cost)]}
          >
            <Goto node={node}>{name}</Goto>
          </Option>
        ))}
      </Table>
    </Card>
  );
}

export function FaultTrees({ part: { trees }, selected }: { part: Part; selected: number }) {
  return (
    <Card
      title="Fault trees"
      note="importance is the share of a failure that goes if that part cannot fail"
      wide
    >
      <Table label="Fault trees" heads={["Event", ">Now", ">After the step", ">Importance"]}>
        {trees.map(([depth, name, rule, node, now, later, importance], at) => (
          <tr key={at} class={node === selected ? "rn-is-chosen" : depth ? undefined : "rn-top"}>
            <th class="rn-event" style={{ "--depth": depth }}>
              {name && <Goto node={node}>{name}</Goto>}{" "}
              {rule && <span class="rn-gate">{rule}</span>}
            </th>
            <td class="rn-figure">{chance(now)}</td>
            <td class="rn-figure">{chance(later)}</td>
            {importance === null ? (
              <td />
            ) : (
              <ShareCell share={importance}>{percent(importance)}</ShareCell>
            )}
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function Forecast({ part: { forecast, actions } }: { part: Part }) {
  const [ref, width] = useWidth<HTMLDivElement>();
  const [without, acted] = forecast;
  const differs = acted.some((value, step) => Math.abs(value - (without[step] ?? 0)) > 1e-12);
  const x = scaleLinear([0, without.length - 1], [46, width - 10]);
  const y = scaleLinear([0, 100 * Math.max(...without, ...acted) || 1], [HEIGHT - 36, 8]).nice(3);
  const lines = differs ? forecast : [without];
  const names = ["no action", actions.find((row) => row[6])?.[0]];
  return (
    <Card
      title="Forecast"
      note={lines.map((_, at) => (
        <span key={at} class="rn-series" style={{ "--colour": colour(1 - at) }}>
          <i class="rn-swatch" /> {names[at]}
        </span>
      ))}
    >
      <div ref={ref}>
        <svg
          class="rn-plot"
          width={width}
          height={HEIGHT}
          role="img"
          aria-label={`With no action, the chance of failure reaches ${chance(without.at(-1) ?? 0)}`}
        >
          <Axes
            {...{ x, y }}
            xTicks={x.ticks(6)}
            yTicks={y.ticks(3)}
            xLabel="steps from now"
            yLabel="failed (%)"
          />
          {lines.map((line, at) => (
            <polyline
              key={at}
              stroke={colour(1 - at)}
              points={line.map((value, step) => `${x(step)},${y(100 * value)}`).join(" ")}
            />
          ))}
        </svg>
      </div>
    </Card>
  );
}
