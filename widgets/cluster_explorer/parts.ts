// What risknb/widgets/cluster_explorer draws.
import type { Suspect } from "../shared/Meanings";
import type { ColumnMeaning } from "../shared/parts";

export interface Cell {
  text: string;
  detail?: string;
  missing: number;
  /** Minimum, quartiles and maximum, as shares of the column's axis. */
  box?: [number, number, number, number, number];
  /** The share of members that say yes, or that are in the state shown. */
  share?: number;
  levels?: number[] | null;
}

export interface ProfileColumn {
  name: string;
  note: string;
  kind: "numeric" | "binary" | "ordinal" | "nominal";
  cells: Cell[];
}

export interface Parts {
  choice: {
    summary: string;
    k: number;
    selected: number[];
    /** Null if the table has no positions to choose instead. */
    mapBy: "similarity" | "location" | null;
    pointedAt: [dot: number, name: string] | null;
  };
  curve: { widths: [k: number, width: number][]; best: number; sampled: boolean };
  columns: { name: string; weight: number; doubt: string | null }[];
  meanings: ColumnMeaning[] | null;
  flags: { suspects: Suspect[]; strays: string[] };
  profiles: {
    rows: { size: number; spread: number; width: number | null; medoid: string; beside: string }[];
    columns: ProfileColumn[];
  };
  dots: { x: Uint16Array; y: Uint16Array; counts: Uint16Array; caption: string };
  colours: { clusters: Uint8Array; medoids: number[] };
}

export interface Selection {
  selected: number[];
  toggle: (cluster: number) => void;
}
