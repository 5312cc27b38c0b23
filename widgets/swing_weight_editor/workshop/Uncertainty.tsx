import { Choice, NumberField } from "../../shared/controls";
import { css, percent, whole } from "../../shared/format";
import { useLink } from "../../shared/link";
import { ShareCell, Table } from "../../shared/Table";
import type { UncertaintyPicture } from "../parts";
import { Asset } from "./Asset";
import type { Props } from "./props";

export function Uncertainty({
  workshop: { top, uncertainty },
  found,
  fade,
}: Props<UncertaintyPicture>) {
  const link = useLink();
  const set = (uncertainty: number | string) => link.act("set", { uncertainty });
  const isSpread = typeof uncertainty === "number";
  const last = Math.min(
    Math.max(top + 1, ...(found?.rows.map((row) => row[6]) ?? [])),
    3 * top + 10,
  );
  const place = (rank: number) => Math.min((rank - 1) / (last - 1), 1);
  return (
    <>
      <div class="rn-line-of">
        We trust
        <Choice
          label="What is known of the weights"
          value={isSpread ? 0.25 : uncertainty}
          options={[
            [0.25, "the scores, roughly"],
            ["order", "their order"],
            ["any", "nothing"],
          ]}
          onChange={set}
        />
        {isSpread && (
          <>
            to within ±
            <NumberField
              label="Spread in percent"
              value={+(uncertainty * 100).toPrecision(3)}
              onCommit={(n) => set(n / 100)}
            />
            %
          </>
        )}
      </div>
      {found && (
        <div class={fade}>
          <p>
            <b>
              {whole(found.sure)} of the {whole(found.members)}
            </b>{" "}
            now in the top stay there under at least 95% of such weights. Of the others,{" "}
            <b>{whole(found.outsiders)}</b> get in under more than 5%.
          </p>
          <Table
            label="Rank acceptability"
            heads={[
              "Asset",
              ">Rank now",
              `>Chance of the top ${whole(top)}`,
              ">Ranks seen",
              "Against the line",
            ]}
          >
            {found.rows.map(([row, name, rank, chance, best, , worst]) => (
              <tr key={row}>
                <Asset {...{ row, name }} />
                <td class="rn-figure">{whole(rank)}</td>
                <ShareCell share={chance}>{percent(chance)}</ShareCell>
                <td class="rn-figure">
                  {best === worst ? whole(best) : `${whole(best)} – ${whole(worst)}`}
                </td>
                <td
                  class="rn-span"
                  style={{
                    "--from": css(place(best)),
                    "--to": css(place(worst)),
                    "--line": css(place(top + 0.5)),
                  }}
                />
              </tr>
            ))}
          </Table>
        </div>
      )}
    </>
  );
}
