// What risknb/widgets/attention_triage draws. Classes go by position, from Low to High.
import { severity } from "../shared/format";
import type { Dots } from "../shared/Scatter";

export const HIGH = 4;
export const classColour = (at: number) => severity(at / HIGH);

export interface Field {
  name: string;
  label: string;
  unit: string;
  choices: [value: string, text: string][] | null;
}

export interface Row {
  id: number;
  name: string;
  /** The name for a narrow column, and the road or the like that goes beside it. */
  short: string;
  beside: string;
  rank: number;
  chances: number[];
  /** The defect level and the settled class, or −1. */
  level: number;
  settled: number;
  feature: string | null;
}

export type Step = [
  name: string,
  label: string,
  inputs: [string, string][],
  outcome: string,
  lowest: number,
  highest: number,
];

export interface Bridge {
  id: number;
  dot: number | null;
  name: string;
  beside: string;
  rank: number;
  chances: number[];
  supposed: number[];
  values: Record<string, number | string | null>;
  changed: string[];
  results: string[];
  result: string | null;
  path: Step[];
}

export interface Parts {
  about: {
    summary: string;
    classes: string[];
    features: [string, string][];
    fields: Field[];
    source: string;
    isNamed: boolean;
  };
  line: {
    capacity: number;
    size: number;
    known_poor: number;
    caught: number;
    missed: number;
    share_caught: number;
    inspected: number;
    pointedAt: [dot: number, text: string] | null;
  };
  curve: [capacity: number, share: number][];
  list: { rows: Row[]; start: number; size: number; sortBy: string; descending: boolean };
  dots: (Dots & { caption: string }) | null;
  colours: { codes: Uint8Array; ranks: Int32Array } | null;
  bridge: Bridge | null;
}
