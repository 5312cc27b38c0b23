// Classes go by position, from Low to High.
import { severity } from "../shared/format";

export const HIGH = 4;
export const classColour = (at: number) => severity(at / HIGH);
