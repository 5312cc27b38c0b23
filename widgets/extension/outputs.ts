// risknb's outputs in a notebook, and bringing a widget's snapshot up to date.
import type { ICodeCellModel } from "@jupyterlab/cells";
import type { INotebookModel } from "@jupyterlab/notebook";
import type { IOutputModel, IRenderMime } from "@jupyterlab/rendermime";
import type { Still } from "../shared/host";

export const OURS = "application/vnd.risknb.view+json";
export const LIVE = "application/vnd.jupyter.widget-view+json";

// The HTML up to the frozen state, and from there up to the plain table.
const SNAPSHOT = /^([^\n]*\n)[^\n]*?(\);<\/script><div><p>.*?<\/p>)/;

export const modelIdOf = (data: IRenderMime.IMimeModel["data"]): string =>
  (data[LIVE] as { model_id: string } | undefined)?.model_id ?? "";

export const codeCells = (notebook: INotebookModel): ICodeCellModel[] =>
  [...notebook.cells].filter((cell): cell is ICodeCellModel => cell.type === "code");

export const outputsOf = ({ outputs }: ICodeCellModel): IOutputModel[] =>
  Array.from({ length: outputs.length }, (_, at) => outputs.get(at));

/** A chart's output is ours too, but has a picture and no snapshot. */
export const isSnapshot = ({ data }: IOutputModel): boolean => OURS in data && "text/html" in data;

export function renewSnapshot(output: IOutputModel, { commits, state, table }: Still): void {
  const held = output.data[OURS] as { commits?: number; lacksTable?: boolean };
  const [, start, middle] = SNAPSHOT.exec(String(output.data["text/html"])) ?? [];
  if (!start || (held.commits === commits && !(held.lacksTable && table))) return;
  const html = `${start}${state()}${middle}${table ?? ""}</div></div>`;
  const ours = { ...held, commits, lacksTable: table === null };
  output.setData({ data: { ...output.data, [OURS]: ours, "text/html": html } });
}
