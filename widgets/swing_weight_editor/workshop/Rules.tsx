import { Chip } from "../../shared/controls";
import { whole } from "../../shared/format";
import { useLink } from "../../shared/link";
import { Table } from "../../shared/Table";
import type { RulesPicture } from "../parts";
import { RuleForm } from "../RuleForm";
import { Asset } from "./Asset";
import type { Props } from "./props";

export function Rules({ workshop: { top }, columns, found, fade }: Props<RulesPicture>) {
  const link = useLink();
  return (
    <>
      {columns.length > 0 && (
        <RuleForm
          {...{ columns }}
          lead="Always list an asset if"
          button="Add rule"
          gesture="add_rule"
        />
      )}
      {found && (
        <div class={`rn-pair ${fade}`}>
          <div>
            {found.rules.length === 0 && (
              <p class="rn-muted">
                A rule keeps an asset on the list, and funds it first, whatever its score.
              </p>
            )}
            {found.rules.map(([text, effect]) => (
              <p key={text}>
                <Chip label={`Remove ${text}`} onRemove={() => link.act("remove_rule", { text })}>
                  {text}
                </Chip>{" "}
                {effect}
              </p>
            ))}
          </div>
          {found.rescued > 0 && (
            <Table
              label="Assets that only a rule lists"
              heads={[`${whole(found.rescued)} join the top ${whole(top)}`, ">Rank"]}
            >
              {found.rows.map(([row, name, rank]) => (
                <tr key={row}>
                  <Asset {...{ row, name }} />
                  <td class="rn-figure">{whole(rank)}</td>
                </tr>
              ))}
            </Table>
          )}
        </div>
      )}
    </>
  );
}
