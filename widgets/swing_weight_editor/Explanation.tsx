import { Button } from "../shared/controls";
import { colour, fixed, signed } from "../shared/format";
import { useLink } from "../shared/link";
import { useReveal } from "../shared/reveal";
import type { Why } from "./parts";

/** Why the selected row ranks where it does. */
export function Explanation({ why }: { why: Why }) {
  const link = useLink();
  return (
    <div ref={useReveal(why.id)} class="rn-why rn-computed">
      <div class="rn-heading">
        <strong>{why.name}</strong>
        <span class="rn-muted">{why.standing}</span>
        <div class="rn-tools">
          <Button
            icon="close"
            label="Close the explanation"
            onClick={() => link.act("select", { row: null })}
          />
        </div>
      </div>
      {why.beside && <div class="rn-muted">{why.beside}</div>}
      <div>{why.sentences.join(" ")}</div>
      <div class="rn-reasons">
        <div class="rn-note">
          <span>Attribute</span>
          <span>Entry</span>
          <span>Adds</span>
          <span>vs average</span>
        </div>
        {why.lines.map(({ name, entry, adds, lead, flag }, slot) => (
          <div key={slot}>
            <span class="rn-check" style={{ "--colour": colour(slot) }}>
              <i class="rn-swatch" />
              <span class="rn-cut" title={name}>
                {name}
              </span>
            </span>
            <span>
              {!flag?.startsWith(entry) && entry} {flag && <span class="rn-warning">{flag}</span>}
            </span>
            <span>{fixed(adds, 3)}</span>
            <span>{signed(lead, 3)}</span>
          </div>
        ))}
        {why.baseline !== 0 && <Sum name="from rescaling" value={why.baseline} />}
        <Sum name="total" value={why.total} />
      </div>
    </div>
  );
}

function Sum({ name, value }: { name: string; value: number }) {
  return (
    <div class="rn-sum">
      <span>{name}</span>
      <span />
      <span>{fixed(value, 3)}</span>
      <span />
    </div>
  );
}
