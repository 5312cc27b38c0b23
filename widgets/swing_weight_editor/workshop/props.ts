import type { Column, WorkshopPicture } from "../parts";

/** A tab's controls come from `workshop` at once; what it `found` follows. */
export interface Props<Found> {
  workshop: WorkshopPicture;
  columns: Column[];
  found: Found | null;
  /** The class for what was found. */
  fade: string;
}

export type BandOf = (scenario: string, column: number | null) => [number, number] | undefined;
