import type { Parts } from "./parts";

/** The parts that nearly every component needs. */
export type Network = Pick<Parts, "graph" | "beliefs">;
