import { useRef, useState } from "preact/hooks";
import { Button, Chip, Choice } from "../../shared/controls";
import { percent, whole } from "../../shared/format";
import { useLink } from "../../shared/link";
import { ShareCell, Table } from "../../shared/Table";
import type { StakeholdersPicture } from "../parts";
import { Asset } from "./Asset";
import type { Props } from "./props";

export function Stakeholders({
  workshop,
  found,
  fade,
  vote,
}: Props<StakeholdersPicture> & { vote: () => void }) {
  const link = useLink();
  const picker = useRef<HTMLInputElement>(null);
  const { ballots, revealed, sealed, top } = workshop;
  const isAllShown = revealed && sealed === 0;
  async function upload({ target }: Event) {
    const input = target as HTMLInputElement;
    const files = await Promise.all(
      [...(input.files ?? [])].map(async (file) => [file.name, await file.text()]),
    );
    link.act("upload", { files });
    input.value = "";
  }
  return (
    <>
      <div class="rn-line-of">
        {ballots.map(([name]) => (
          <Chip
            key={name}
            label={`Withdraw ${name}`}
            onRemove={() => link.act("withdraw", { name })}
          >
            {name}
          </Chip>
        ))}
        <Button icon="plus" onClick={vote}>
          Enter my weights
        </Button>
        <Button onClick={() => picker.current?.click()}>Add files…</Button>
        <input ref={picker} type="file" accept=".json" multiple hidden onChange={upload} />
        <div class="rn-tools">
          {found && revealed && (
            <Button disabled={found.isPooled} onClick={() => link.act("pool")}>
              Use the pooled weights
            </Button>
          )}
          <Button
            disabled={!ballots.length}
            onClick={() =>
              link.act("set", isAllShown ? { revealed: false } : { revealed: true, sealed: [] })
            }
          >
            {isAllShown ? "Hide" : "Reveal"}
          </Button>
        </div>
      </div>
      {ballots.map(
        ([name, fits]) =>
          !fits && (
            <p key={name} class="rn-warned">
              {name} scored other attributes or scales than the model now has, and is left out.
            </p>
          ),
      )}
      {!revealed && (
        <p class="rn-muted">
          Each person scores the swings alone. Reveal the weights when all are in.
        </p>
      )}
      {revealed && sealed > 0 && (
        <p class="rn-muted">
          Handed in since the last Reveal, and not shown or counted until the next: {whole(sealed)}.
        </p>
      )}
      {found && revealed && <Comparison {...{ found, fade, top }} />}
    </>
  );
}

function Comparison({
  found,
  fade,
  top,
}: {
  found: StakeholdersPicture;
  fade: string;
  top: number;
}) {
  const [list, choose] = useState<"agreed" | "contested">("contested");
  const people = [...found.people.map(([name]) => `>${name}`), ">Pooled"];
  const several = new Set(found.weights.map(({ scenario }) => scenario)).size > 1;
  return (
    <div class={`rn-pair ${fade}`}>
      <div>
        <div class="rn-heading">
          <strong>Weights</strong>
          <span class="rn-note">the most divisive first</span>
        </div>
        <Table label="Everyone's weights" heads={["Swing", ...people, ">Discord"]}>
          {found.weights
            .toSorted((a, b) => b.blame - a.blame)
            .map(({ scenario, name, shares, blame }, at) => (
              <tr key={at}>
                <th>
                  {several && <span class="rn-muted">{scenario} </span>}
                  {name}
                </th>
                {shares.map((share, person) => (
                  <ShareCell key={person} share={share}>
                    {percent(share)}
                  </ShareCell>
                ))}
                <td
                  class="rn-figure"
                  title="This weight’s share of the disagreement about the assets"
                >
                  <b>{whole(Math.round(blame * 100) || 0)}%</b>
                </td>
              </tr>
            ))}
        </Table>
        {found.people.map(
          ([name, note]) =>
            note && (
              <p key={name}>
                <b>{name}:</b> {note}
              </p>
            ),
        )}
      </div>
      <div>
        <div class="rn-heading">
          <strong>Ranks</strong>
          <Choice
            label="Assets to list"
            value={list}
            options={[
              ["agreed", `${whole(found.agreed.count)} agreed`],
              ["contested", `${whole(found.contested.count)} contested`],
            ]}
            onChange={choose}
          />
        </div>
        <Table label="Everyone's ranks" heads={["Asset", ...people]}>
          {found[list].rows.map(([row, name, ranks]) => (
            <tr key={row}>
              <Asset {...{ row, name }} />
              {ranks.map((rank, person) => (
                <td key={person} class={rank > top ? "rn-figure rn-warned" : "rn-figure"}>
                  {whole(rank)}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
    </div>
  );
}
