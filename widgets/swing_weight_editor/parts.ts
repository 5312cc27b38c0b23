// What risknb/widgets/swing_weight_editor draws.

import type { ColumnMeaning } from "../shared/Meanings";
import type { Later } from "../shared/wire";
import type { Workshop } from "./workshop/parts";

export type Criterion = "probability" | "both" | "consequence";

export interface Swing {
  /** The column's position in the table. */
  column: number;
  /** The attribute's colour, and its place in a row's parts. */
  slot: number;
  name: string;
  words: string;
  score: number;
  weight: number;
  falling: boolean;
  criterion: Criterion;
  crowded: boolean;
}

export interface Scenario {
  name: string;
  description: string;
  rating: number;
  weight: number;
  swings: Swing[];
}

export interface Row {
  id: number;
  name: string;
  /** The name for a narrow list, and the asset's own name or road. */
  short?: string;
  beside?: string;
  rank: number;
  move: number;
  total: number;
  parts: number[];
  dominated: boolean;
  flagged: boolean;
  must?: boolean;
  funded?: boolean;
  /** Whether an asset is hidden by its cluster, or how many a cluster hides. */
  hidden?: boolean | number;
  members?: number;
  /** The range of a cluster's members, or of what an asset's unknown entries allow. */
  lowest?: number;
  highest?: number;
}

export interface Remark {
  text: string;
  remedies: [words: string, gesture: string, details: object][];
  /** Whether it may overturn the ranking. */
  urgent: boolean;
}

export type View = "all" | "funded" | "must-fix" | "needs data";

export interface Ranking {
  view: View;
  /** The other views that have any assets, with their numbers. */
  views: [View, number][];
  /** How many are ranked; `size` is how many are in view. */
  ranked: number;
  isFundingStale: boolean;
  level: "assets" | "clusters";
  size: number;
  start: number;
  split: "attribute" | "scenario";
  nameLength: number;
  legend: string[];
  baseline: number;
  most: number;
  basis: "scenarios" | "attributes";
  rows: Row[];
  remarks: Remark[];
}

export interface Why {
  id: number;
  name: string;
  beside: string;
  standing: string;
  total: number;
  baseline: number;
  lines: { name: string; entry: string; adds: number; lead: number; flag: string | null }[];
  sentences: string[];
}

interface AnyFunction {
  column: number;
  gaps: "mean" | "worst" | "middle" | "best";
  missing: number;
  /** The assets that lead if risk rises with the value, and those if it falls. */
  ends: [entry: string, name: string][][];
}

export interface StatesFunction extends AnyFunction {
  shape: "categorical";
  states: { name: string; value: number; count: number }[];
}

export type Point = [x: number, value: number];

export interface CurveFunction extends AnyFunction {
  shape: "linear" | "log" | "clipped" | "piecewise";
  axis: string;
  scale: [number, number];
  domain: [number, number];
  bins: number[];
  curve: Point[];
  points: Point[];
  beyond: number;
}

export interface Topic {
  topic: string;
  columns: { column: number; name: string; header: string }[];
}

export interface Column {
  column: number;
  name: string;
  /** Null for numbers. */
  states: string[] | null;
  ordered: boolean;
}

export interface Parts {
  about: {
    summary: string;
    hasClusters: boolean;
    canRescale: boolean;
    filters: string[];
    ticked: string | null;
  };
  candidates: Topic[];
  /** A snapshot has neither of these. */
  columns: Column[] | null;
  meanings: ColumnMeaning[] | null;
  tree: { rescaled: boolean; scenarios: Scenario[] } | null;
  ranking: Ranking | null;
  why: Why | null;
  function: StatesFunction | CurveFunction | null;
  workshop: Workshop | null;
  /** The open tab's picture. */
  analysis: Later<unknown> | null;
  reach: Later<string> | null;
}
