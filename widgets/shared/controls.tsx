// Buttons and fields. In a snapshot they are all disabled.
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";
import { useLink } from "./link";

interface ButtonProps {
  onClick: () => void;
  icon?: IconName;
  /** Says what the button does, where its text does not, or where it has none. */
  label?: string;
  disabled?: boolean;
  expanded?: boolean;
  /** Each click counts. Otherwise a double click, or a click before the reply, is one. */
  repeats?: boolean;
  children?: ComponentChildren;
}

export function Button({
  onClick,
  icon,
  label,
  disabled,
  expanded,
  repeats,
  children,
}: ButtonProps) {
  const link = useLink();
  // aria-disabled keeps the keyboard's focus when, say, the last undo has been used.
  return (
    <button
      type="button"
      class={children ? "rn-button" : "rn-button rn-bare"}
      title={label}
      aria-label={children ? undefined : label}
      aria-expanded={expanded}
      aria-disabled={disabled || undefined}
      data-repeats={repeats}
      disabled={link.frozen}
      onClick={({ currentTarget }) => {
        if (!disabled && (repeats || !link.awaits(currentTarget))) onClick();
      }}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface LinkProps {
  gesture: string;
  details: object;
  children: ComponentChildren;
}

/** A name that sends a gesture when it is clicked. */
export function GestureLink({ gesture, details, children }: LinkProps) {
  const link = useLink();
  return (
    <button
      type="button"
      class="rn-link"
      disabled={link.frozen}
      onClick={() => link.act(gesture, details)}
    >
      {children}
    </button>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: [value: Value, text: string][];
  onChange: (value: Value) => void;
}

/** A few options side by side, one of them pressed. */
export function Choice<Value>({ label, value, options, onChange }: ChoiceProps<Value>) {
  const { frozen } = useLink();
  return (
    <fieldset class="rn-choice" aria-label={label} disabled={frozen}>
      {options.map(([option, text]) => (
        <button
          type="button"
          key={text}
          aria-pressed={option === value}
          onClick={() => option !== value && onChange(option)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface TogglesProps {
  label: string;
  options: [text: string, isPressed: boolean][];
  onPress: (position: number) => void;
}

/** Options side by side, any of which may be pressed or released. */
export function Toggles({ label, options, onPress }: TogglesProps) {
  return (
    <fieldset class="rn-choice rn-toggles" aria-label={label} disabled={useLink().frozen}>
      {options.map(([text, isPressed], at) => (
        <button type="button" key={at} aria-pressed={isPressed} onClick={() => onPress(at)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface ChipProps {
  /** What its cross does. */
  label: string;
  onRemove: () => void;
  isCurrent?: boolean;
  children: ComponentChildren;
}

/** Something that the user has entered, with a cross that takes it back. */
export function Chip({ label, onRemove, isCurrent, children }: ChipProps) {
  return (
    <span class="rn-chip" aria-current={isCurrent}>
      <span>{children}</span>
      <Button icon="close" label={label} onClick={onRemove} />
    </span>
  );
}

export function ExportButtons({ label }: { label: string }) {
  const link = useLink();
  return (
    <div class="rn-tools">
      {Object.entries({ ".xlsx": "Excel", ".csv": "CSV" }).map(([ending, text]) => (
        <Button
          key={ending}
          icon="download"
          label={label}
          onClick={() => link.act("export", { ending })}
        >
          {text}
        </Button>
      ))}
    </div>
  );
}

interface MenuProps<Value> extends ChoiceProps<Value> {
  /** For a choice that adds or removes something: the keys only browse, until Enter. */
  waitsForEnter?: boolean;
}

/** One of many options. */
export function Menu<Value>({ label, value, options, onChange, waitsForEnter }: MenuProps<Value>) {
  const [browsed, browse] = useState<number | null>(null);
  const isStepping = useRef(false);
  const chosen = options.findIndex(([option]) => option === value);
  function choose(at: number) {
    browse(null);
    if (at !== chosen || !waitsForEnter) onChange(options[at]?.[0] as Value);
  }
  function rest() {
    isStepping.current = false;
  }
  function onKeyDown(event: KeyboardEvent) {
    // A closed menu changes before the key is up. Some browsers report an open list's Enter too.
    isStepping.current = !event.altKey && !["Enter", " ", "Tab", "F4"].includes(event.key);
    if (event.key === "Escape") browse(null);
    if (event.key === "Enter" && browsed !== null) {
      event.preventDefault();
      choose(browsed);
    }
  }
  return (
    <select
      class={browsed === null ? "rn-field" : "rn-field rn-browsed"}
      aria-label={label}
      aria-description={waitsForEnter ? "Enter confirms a choice" : undefined}
      disabled={useLink().frozen}
      value={browsed ?? chosen}
      onKeyDown={onKeyDown}
      onKeyUp={rest}
      onPointerDown={rest}
      onBlur={() => browse(null)}
      onChange={({ currentTarget: { selectedIndex } }) =>
        waitsForEnter && isStepping.current ? browse(selectedIndex) : choose(selectedIndex)
      }
    >
      {options.map(([, text], at) => (
        <option key={at} value={at}>
          {at === browsed ? `${text} ↵` : text}
        </option>
      ))}
    </select>
  );
}

interface FieldProps<Value> {
  label: string;
  value: Value;
  onCommit: (value: Value) => void;
}

/** What is being typed stays put until Enter or Tab; then the field shows Python's value again. */
export function useDraft(shown: string, commit: (text: string) => void, mayBeEmpty = false) {
  const [draft, setDraft] = useState<string | null>(null);
  return {
    value: draft ?? shown,
    "data-draft": `${draft !== null}`,
    disabled: useLink().frozen,
    onInput: (event: Event) => setDraft((event.target as HTMLInputElement).value),
    onChange: (event: Event) => {
      const text = (event.target as HTMLInputElement).value;
      setDraft(null);
      if (text.trim() || mayBeEmpty) commit(text);
    },
    onBlur: () => setDraft(null),
  };
}

export function NumberField({ label, value, onCommit }: FieldProps<number>) {
  const draft = useDraft(`${value}`, (text) => onCommit(Number(text)));
  return (
    <input type="number" step="any" class="rn-field rn-number" aria-label={label} {...draft} />
  );
}

interface SearchProps {
  label: string;
  onFind: (text: string) => void;
  /** The id of a list of suggestions. */
  list?: string;
}

/** Finds on Enter, or when a suggestion is picked. */
export function SearchField({ label, onFind, list }: SearchProps) {
  const find = (event: Event) => {
    const text = (event.target as HTMLInputElement).value.trim();
    if (text) onFind(text);
  };
  return (
    <input
      type="text"
      class="rn-field rn-find"
      placeholder="Find…"
      aria-label={label}
      list={list}
      onKeyDown={(event) => event.key === "Enter" && find(event)}
      onInput={(event) =>
        (event.inputType ?? "insertReplacementText") === "insertReplacementText" && find(event)
      }
    />
  );
}

export function TextField({ label, value, onCommit }: FieldProps<string>) {
  return <input type="text" class="rn-field" aria-label={label} {...useDraft(value, onCommit)} />;
}
