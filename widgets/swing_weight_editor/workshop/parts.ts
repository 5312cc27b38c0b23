// What risknb/widgets/swing_weight_editor/workshop_pictures.py draws.

import type { Column } from "../parts";

export type Tab = "stability" | "uncertainty" | "stakeholders" | "rules" | "budget";

export interface Workshop {
  tab: Tab | null;
  top: number;
  uncertainty: number | "order" | "any";
  revealed: boolean;
  ballots: [name: string, fits: boolean][];
  rules: number;
  cost: [column: number | null, unitCost: number] | null;
  budget: number | null;
}

/** A tab's controls come from `workshop` at once; what it `found` follows. */
export interface Props<Found> {
  workshop: Workshop;
  columns: Column[];
  found: Found | null;
  /** The class for what was found. */
  fade: string;
}

export type BandOf = (scenario: string, column: number | null) => [number, number] | undefined;
