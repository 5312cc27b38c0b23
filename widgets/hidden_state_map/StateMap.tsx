import { scaleLinear } from "d3-scale";
import { Button, Choice } from "../shared/controls";
import { colour, severity, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { Badge, Legend } from "../shared/marks";
import { Scatter, usePointer } from "../shared/Scatter";
import type { Parts } from "./parts";

const ramp = scaleLinear<string>([0, 0.35, 0.7, 1], ["#5b3a9e", "#2a7fa8", "#4cb96b", "#e8cf2a"]);
const SHADES = Array.from({ length: 64 }, (_, at) => ramp(at / 63));

export function StateMap({ parts }: { parts: Parts }) {
  const link = useLink();
  const { choice, dots, colours, lit, journey } = parts;
  const { hovered, onHover, name } = usePointer(choice.pointedAt);
  const { names, ends } = colours;
  const palette =
    names?.map((_, at) =>
      choice.colourBy === "state" ? colour(at) : severity(at / (names.length - 1)),
    ) ?? SHADES;
  const step = link.held("step", choice.step);

  return (
    <div>
      <div class="rn-heading">
        <strong>Map</strong>
        <div class="rn-tools">
          <Choice
            label="Colour by"
            value={choice.colourBy}
            options={choice.colourings.map((name) => [name, name])}
            onChange={(colour_by) => link.act("set", { colour_by })}
          />
        </div>
      </div>
      <Scatter
        label="Map of the hidden states."
        height={240}
        codes={colours.codes}
        palette={[...palette, "#999"]}
        onPick={(row) => link.act("pick", { row })}
        onLasso={link.frozen ? undefined : (polygon) => link.act("lasso", { polygon })}
        {...{ dots, lit, hovered, onHover }}
      >
        {(place) => {
          const path = journey?.events.map((event) => place(...event.place)) ?? [];
          const [x, y] = path[step - 1] ?? [];
          return (
            <>
              {dots.centres.map((centre, state) => (
                <Badge key={state} at={place(...centre)} hue={colour(state)}>
                  {state}
                </Badge>
              ))}
              <polyline class="rn-path rn-ahead" points={path.join(" ")} />
              <polyline class="rn-path" points={path.slice(0, step).join(" ")} />
              {path.map(([x, y], at) => (
                <circle key={at} class="rn-stop" cx={x} cy={y} r={2.5} />
              ))}
              {x !== undefined && (
                <circle class="rn-now" r={6} style={{ translate: `${x}px ${y}px` }} />
              )}
            </>
          );
        }}
      </Scatter>
      <div class="rn-line-of rn-colours">
        {choice.colourBy === "state" ? (
          <>
            <span class="rn-note">Select state</span>
            {dots.sizes.map((size, state) => (
              <button
                type="button"
                key={state}
                class="rn-note rn-state"
                title={`${whole(size)} rows`}
                aria-label={`Select the ${whole(size)} rows of state ${state}`}
                disabled={link.frozen}
                style={{ "--colour": colour(state) }}
                onClick={() => link.act("select_state", { state })}
              >
                <i class="rn-swatch" /> {state}
              </button>
            ))}
          </>
        ) : names ? (
          <Legend names={names} colourOf={(at) => palette[at] ?? ""} />
        ) : (
          <span class="rn-note">
            {ends?.[0]}{" "}
            <i class="rn-ramp" style={{ background: `linear-gradient(90deg,${SHADES})` }} />{" "}
            {ends?.[1]}
          </span>
        )}
        {choice.selected > 0 && (
          <div class="rn-tools">
            {whole(choice.selected)} selected
            <Button onClick={() => link.act("set", { selected: [] })}>Clear</Button>
          </div>
        )}
      </div>
      <div class="rn-note rn-caption rn-cut" title={dots.caption}>
        {name ?? dots.caption}
      </div>
    </div>
  );
}
