import { Button, Chip } from "../shared/controls";
import { chance, css, whole } from "../shared/format";
import { useLink } from "../shared/link";
import type { Network } from "./network";
import type { Parts } from "./parts";

interface Props extends Network {
  answers: Parts["answers"];
  seek: (variable: number) => void;
}

const FEW_ROWS = 10;

export function Evidence({ graph, beliefs: { findings }, answers }: Omit<Props, "seek">) {
  const link = useLink();
  const { probability, matching } = answers;
  const retract = (variable: number | null) => link.act("retract", { variable });
  return (
    <div>
      <div class="rn-heading">
        <strong>Evidence</strong>
        <div class="rn-tools">
          {findings.length > 0 && <Button onClick={() => retract(null)}>Clear</Button>}
        </div>
      </div>
      {findings.length === 0 && <div class="rn-muted">None yet. Click a state that you know.</div>}
      <div class="rn-chips">
        {findings.map(({ variable, text }) => (
          <Chip key={variable} label={`Retract ${text}`} onRemove={() => retract(variable)}>
            {text}
          </Chip>
        ))}
      </div>
      {findings.length > 0 && (
        <div class="rn-note rn-computed">
          {findings.some(({ soft }) => soft) ? "Its weight" : "Its probability"} is{" "}
          <b>{probability > 1 ? probability.toPrecision(3) : chance(probability)}</b>.{" "}
          {matching !== null && (
            <span class={matching < FEW_ROWS ? "rn-warned" : undefined}>
              <b>{whole(matching)}</b> of {whole(graph.rows ?? 0)} rows match
              {matching < FEW_ROWS ? ", so the answers rest on the network’s form." : "."}
            </span>
          )}
        </div>
      )}
      {answers.sampled && <div class="rn-note rn-warned">{answers.sampled}</div>}
    </div>
  );
}

export function Likeliest({
  graph: { nodes },
  beliefs: { targets },
  answers,
}: Omit<Props, "seek">) {
  return (
    <div>
      <div class="rn-heading">
        <strong>Likeliest together</strong>
        <span class="rn-note">
          {targets.map((at) => nodes[at]?.name).join(" · ") ||
            "Mark a node’s ◎ to make it a target."}
        </span>
      </div>
      <ol class="rn-combinations rn-computed">
        {answers.combinations.map(([states, share], place) => (
          <li key={place} class="rn-share" style={{ "--share": css(share) }}>
            <span>
              {states.map((state, at) => (
                <span key={at}>
                  {nodes[targets[at] ?? 0]?.states[state]}
                  {at < states.length - 1 && "\u00a0· "}
                </span>
              ))}
            </span>
            <b>{chance(share)}</b>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function Next({ graph: { nodes }, beliefs, answers, seek }: Props) {
  if (beliefs.targets.length === 0) return null;
  return (
    <div>
      <div class="rn-heading">
        <strong>Worth finding out</strong>
      </div>
      {answers.next.length === 0 && <div class="rn-muted">No other variable would tell more.</div>}
      {[...new Set(answers.next.map(([, variable]) => variable))].map((variable) => (
        <div key={variable} class="rn-next rn-computed">
          <button type="button" class="rn-link" onClick={() => seek(variable)}>
            {nodes[variable]?.name}
          </button>
          {answers.next.map(
            ([target, best, bits]) =>
              best === variable && (
                <div key={target} class="rn-note" title="Mutual information, given the evidence">
                  {+bits.toPrecision(2)} bits on {nodes[target]?.name}
                </div>
              ),
          )}
        </div>
      ))}
    </div>
  );
}
