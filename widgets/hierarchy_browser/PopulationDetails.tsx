import { scaleLinear } from "d3-scale";
import { Axes } from "../shared/Axes";
import { amount, chance, whole } from "../shared/format";
import { useWidth } from "../shared/hooks";
import { Table } from "../shared/Table";
import { Card, Goto, Option } from "./Card";
import type { Population } from "./parts";

const HEIGHT = 130;

export function Availability({ population }: { population: Population }) {
  const [ref, width] = useWidth<HTMLDivElement>();
  const { bars, target, mean, independent, hasCause, step } = population;
  const edges = [...bars.map(([low]) => low - step / 2), (bars.at(-1)?.[1] ?? 1) + step / 2].map(
    (share) => 100 * share,
  );
  const x = scaleLinear([edges[0] ?? 0, edges.at(-1) ?? 100], [46, width - 14]);
  const y = scaleLinear(
    [0, 100 * Math.max(...bars.flatMap((bar) => [bar[2], bar[3]]))],
    [HEIGHT - 36, 18],
  ).nice(2);
  const at = (bar: number) => x(edges[bar] ?? 0);
  const line = at(bars.findLastIndex((bar) => bar[4]) + 1);
  const outline = bars.map((bar, each) => `V${y(100 * bar[3])}H${at(each + 1)}`).join("");
  return (
    <Card title="Availability" note={`${chance(mean)} on average`} wide>
      <div ref={ref}>
        <svg
          class="rn-plot"
          width={width}
          height={HEIGHT}
          role="img"
          aria-label="The distribution of availability"
        >
          <rect
            class="rn-short"
            x={at(0)}
            y={18}
            width={Math.max(line - at(0), 0)}
            height={HEIGHT - 54}
          />
          <Axes
            {...{ x, y }}
            xTicks={x.ticks(Math.max(width / 80, 2)).filter((tick) => tick >= 0 && tick <= 100)}
            yTicks={y.ticks(2)}
            xLabel="structures in service after the step (%)"
            yLabel="chance (%)"
          />
          {bars.map(([, , share, , short], each) => {
            const height = Math.max(y(0) - y(100 * share), share > 1e-6 ? 1 : 0);
            return (
              <rect
                key={each}
                fill={short ? "#d55e00" : "#56b4e9"}
                x={at(each)}
                width={Math.max(at(each + 1) - at(each) - 1, 0)}
                y={y(0) - height}
                height={height}
              />
            );
          })}
          {hasCause && <path class="rn-independent" d={`M${at(0)},${y(0)}${outline}V${y(0)}`} />}
          <path class="rn-target" d={`M${line},14V${y(0)}`} />
          <text
            x={line}
            y={10}
            text-anchor={line > width - 60 ? "end" : line < 90 ? "start" : "middle"}
          >
            target {+(100 * target).toPrecision(4)}%
          </text>
        </svg>
      </div>
      {hasCause && (
        <div>
          Without the common cause (dashed), the chance of missing it would seem to be{" "}
          <b>{chance(independent)}</b>.
        </div>
      )}
    </Card>
  );
}

export function Crews({
  population: { crews, groups, sent, gain, repairs },
}: {
  population: Population;
}) {
  const verdict = sent
    ? `send ${whole(sent)}, for a gain of ${amount(gain)}`
    : "the repairs would not pay for the call-out";
  return (
    <>
      <Card title="Send a crew?" note={verdict}>
        <Table
          label="Crews"
          heads={[
            groups > crews.length ? `The best ${crews.length} of ${whole(groups)}` : "Group",
            ">Repairs",
            ">Saving",
            ">Call-out",
          ]}
        >
          {crews.map(([group, count, saving, callOut, , send]) => (
            <Option
              key={group}
              verdict={send && "send"}
              figures={[whole(count), amount(saving), amount(callOut)]}
            >
              {group}
            </Option>
          ))}
        </Table>
      </Card>
      {repairs.length > 0 && (
        <Card title="First jobs" note="the repairs that gain most">
          <Table label="Repairs" heads={["Structure", "Action", ">Gain"]}>
            {repairs.map(([node, name, action, saved]) => (
              <tr key={node}>
                <th>
                  <Goto node={node}>{name}</Goto>
                </th>
                <td>{action}</td>
                <td class="rn-figure">{amount(saved)}</td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
    </>
  );
}
