import { Button } from "../../shared/controls";
import { whole } from "../../shared/format";
import { useLink } from "../../shared/link";
import { useReveal } from "../../shared/reveal";
import { Table } from "../../shared/Table";
import type { Parts, StabilityPicture, WorkshopPicture } from "../parts";
import type { BandOf, Props } from "./props";

export const bandsOf =
  (workshop: WorkshopPicture | null, analysis: Parts["analysis"]): BandOf =>
  (scenario, column) => {
    if (workshop?.tab !== "stability" || analysis?.stale) return;
    const row = (analysis?.value as StabilityPicture | null)?.rows.find(
      (each) => each.scenario === scenario && each.column === column,
    );
    return row && [row.low, row.high ?? Number.POSITIVE_INFINITY];
  };

const score = (value: number) => `${+value.toPrecision(4)}`;

export function Stability({
  workshop: { top },
  found,
  fade,
  reach,
  why,
}: Props<StabilityPicture> & Pick<Parts, "reach" | "why">) {
  const link = useLink();
  const answer = useReveal<HTMLParagraphElement>(reach && why?.id);
  if (!found) return null;
  const several = found.rows.some(({ column }) => column === null);
  return (
    <>
      <p>
        The bracket under each slider is how far it can move, alone, before the top {whole(top)}{" "}
        changes.
        {found.members > top && ` With ties, that top holds ${whole(found.members)} assets.`}
      </p>
      <div class={fade}>
        <Table
          label="Stability ranges"
          heads={["Slider", ">Now", ">Same top for", "Just below that", "Just above that"]}
        >
          {found.rows.map(({ scenario, name, score: now, low, high, below, above }, at) => (
            <tr key={at}>
              <th>
                {several && <span class={name ? "rn-muted" : ""}>{scenario} </span>}
                {name ?? "rating"}
              </th>
              <td class="rn-figure rn-muted">{score(now)}</td>
              <td class="rn-figure">
                {high === null
                  ? low
                    ? `${score(low)} or more`
                    : "any score"
                  : `${score(low)} – ${score(high)}`}
              </td>
              {[below, above].map(([enters, leaves], side) => (
                <td key={side} class="rn-moves">
                  {enters && (
                    <span>
                      <b class="rn-move rn-up">in</b> {enters}{" "}
                    </span>
                  )}
                  {leaves && (
                    <span>
                      <b class="rn-move">out</b> {leaves}
                    </span>
                  )}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
      {reach && why ? (
        <p ref={answer} class={`rn-reach ${reach.stale ? "rn-stale" : ""}`}>
          {reach.stale ? (
            `Looking for weights that bring ${why.name} into the top…`
          ) : reach.value ? (
            <>
              <span>
                To bring <b>{why.name}</b> into the top, move {reach.value}
              </span>
              <Button onClick={() => link.act("reach", { row: why.id })}>Try it</Button>
            </>
          ) : (
            (reach.error ?? `No weights were found that bring ${why.name} into the top.`)
          )}
        </p>
      ) : (
        <p class="rn-note">
          Click an asset below the top to see the smallest change that brings it in.
        </p>
      )}
    </>
  );
}
