import { Chip, Choice } from "../shared/controls";
import { Frame } from "../shared/Frame";
import { amount, chance, percent, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { mount } from "../shared/mount";
import { useReveal } from "../shared/reveal";
import { Table } from "../shared/Table";
import { Card, Goto } from "./Card";
import { Health } from "./Health";
import { Icicle } from "./Icicle";
import { Actions, FaultTrees, Forecast, Inspections } from "./PartDetails";
import { Availability, Crews } from "./PopulationDetails";
import type { Parts } from "./parts";
import { Tree } from "./Tree";

/** So much of the details comes into view. With more, the icicle would leave the window. */
const FIRST_CARDS = 240;

function HierarchyBrowser({ parts }: { parts: Parts }) {
  const link = useLink();
  const { place, icicle, tree, part, population } = parts;
  const [selected = 0, name] = place.lineage.at(-1) ?? [];
  return (
    <Frame
      name="rn-browser"
      summary={place.summary}
      hint="Click to zoom in, down to one component. Enter what you observe there, and every level follows."
    >
      <div class="rn-heading">
        <div class="rn-crumbs">
          {place.lineage.map(([node, text]) => (
            <Goto key={node} node={node === selected ? -1 : node}>
              {text}
            </Goto>
          ))}
        </div>
        <div class="rn-tools">
          <Choice
            label="Colour by"
            value={icicle.measure}
            options={[
              ["failure_probability", "Chance of failure"],
              ["expected_loss", "Expected loss"],
            ]}
            onChange={(colour_by) => link.act("set", { colour_by })}
          />
        </div>
      </div>
      <Icicle icicle={icicle} />
      <div class="rn-below rn-halves">
        <div>
          <Tree {...{ tree, icicle, selected }} />
          <Observed observed={place.observed} />
        </div>
        <div ref={useReveal(selected, FIRST_CARDS)} class="rn-details">
          <div class="rn-wide rn-headline">
            <strong>{name}</strong>
            <span class="rn-tag">{place.level}</span>
            <span class="rn-computed">
              <b>{chance(place.chance)}</b>{" "}
              {part ? "chance of failure" : "chance of missing its target"}
            </span>
            <span class="rn-computed">
              <b>{amount(place.loss)}</b> expected loss
            </span>
          </div>
          {part && (
            <>
              <Health part={part} node={selected} isComponent={place.level === "component"} />
              <Actions part={part} />
              <Forecast part={part} />
              <Inspections part={part} />
              <FaultTrees {...{ part, selected }} />
            </>
          )}
          {population && (
            <>
              <Availability population={population} />
              <Crews population={population} />
            </>
          )}
          {place.peers.length > 0 && <Peers peers={place.peers} />}
        </div>
      </div>
    </Frame>
  );
}

function Observed({ observed: { count, rows } }: Pick<Parts["place"], "observed">) {
  const link = useLink();
  if (count === 0) return null;
  return (
    <Card
      title="Observed"
      note={count > rows.length && `the last ${rows.length} of ${whole(count)}`}
    >
      <div class="rn-scroll rn-chips">
        {rows.toReversed().map(([node, name, text]) => (
          <Chip
            key={node}
            label={`Withdraw ${name}`}
            onRemove={() => link.act("withdraw", { node })}
          >
            <Goto node={node}>{name}</Goto> <span class="rn-note">{text}</span>
          </Chip>
        ))}
      </div>
    </Card>
  );
}

function Peers({ peers }: Pick<Parts["place"], "peers">) {
  return (
    <Card title="Most similar" note="by design, then by risk" wide>
      <Table label="Peers" heads={["Peer", ">Similarity", ">Fails", ">Expected loss"]}>
        {peers.map(([node, name, similarity, fails, loss]) => (
          <tr key={node}>
            <th>
              <Goto node={node}>{name}</Goto>
            </th>
            <td class="rn-figure">{percent(similarity)}</td>
            <td class="rn-figure">{chance(fails)}</td>
            <td class="rn-figure">{amount(loss)}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

const { live, snapshot } = mount(HierarchyBrowser, [
  "place",
  "icicle",
  "tree",
  "part",
  "population",
]);

export { snapshot };
export default live;
