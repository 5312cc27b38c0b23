// “Explore with risknb”, on a file in the file browser.
import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { PathExt } from "@jupyterlab/coreutils";
import { IFileBrowserFactory } from "@jupyterlab/filebrowser";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import { icon } from "./icon";

const COMMAND = "risknb:explore";
const KNOWN = /\.(csv|tsv|txt|xlsx|xlsm|xlsb|xls|ods|zip|parquet|bif|xmlbif|net|xml)(\.gz)?$/i;

/** The file's first lines, without fetching the rest. Of a .zip file, those of its first file. */
async function beginning(url: string): Promise<string> {
  let body = (await fetch(url)).body;
  if (/\.gz(\?|$)/i.test(url)) body = body?.pipeThrough(new DecompressionStream("gzip")) ?? null;
  let bytes = await firstChunk(body);
  // If it does not unpack, read_table will say why.
  if (/\.zip(\?|$)/i.test(url) && bytes) bytes = await unzipped(bytes).catch(() => bytes);
  return new TextDecoder().decode(bytes);
}

type Bytes = Uint8Array<ArrayBuffer>;

async function firstChunk(stream: ReadableStream<Bytes> | null): Promise<Bytes | undefined> {
  const reader = stream?.getReader();
  const chunk = await reader?.read();
  reader?.cancel().catch(() => {}); // What follows the chunk may be cut short, and is not needed.
  return chunk?.value;
}

async function unzipped(start: Bytes): Promise<Bytes | undefined> {
  // The packed bytes follow a header of 30, a name and an extra field, whose lengths end the header.
  const header = new DataView(start.buffer, start.byteOffset);
  const packed = start.subarray(30 + header.getUint16(26, true) + header.getUint16(28, true));
  return firstChunk(
    new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate-raw")),
  );
}

function cellsFor(name: string, start: string): string[] {
  const literal = JSON.stringify(name); // A JSON string is a Python string too.
  if (/\.(bif|xmlbif|net)(\.gz)?$/i.test(name) || /<BIF\b/.test(start))
    return [
      `network = rn.bayes.Network.read(${literal})`,
      'panel = rn.EvidencePanel(network)\npanel.bind(evidence="evidence", posteriors="posteriors")',
    ];
  if (/\.xml(\.gz)?$/i.test(name))
    return [
      `tree = rn.reliability.FaultTree.read(${literal})\ntree`,
      'browser = rn.HierarchyBrowser(tree)\nbrowser.bind(observations="observations", risk="risk")',
    ];
  const isNbi = /STRUCTURE_NUMBER_008|8 - Structure Number/.test(start);
  return [
    `table = rn.${isNbi ? "read_nbi" : "read_table"}(${literal})\ntable.head()`,
    'explorer = rn.ClusterExplorer(table)\nexplorer.bind(selection="selection")',
    'editor = rn.SwingWeightEditor(explorer)\neditor.bind(model="model", ranking="ranking")',
  ];
}

/** A path for the notebook, named after the file, that nothing in its folder has yet. */
async function notebookPath(contents: Contents.IManager, path: string): Promise<string> {
  const folder = PathExt.dirname(path);
  const listing: Contents.IModel[] = (await contents.get(folder)).content;
  // Windows and macOS take names that differ only in case for the same.
  const taken = new Set(listing.map(({ name }) => name.toLowerCase()));
  const stem = PathExt.basename(path).replace(KNOWN, "");
  let name = `${stem}.ipynb`;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${stem} ${number}.ipynb`;
  return PathExt.join(folder, name);
}

export const explore: JupyterFrontEndPlugin<void> = {
  id: COMMAND,
  description: "Opens a file in the widget that suits it.",
  autoStart: true,
  optional: [IFileBrowserFactory],
  activate(
    { commands, contextMenu, serviceManager: { contents } },
    browsers: IFileBrowserFactory | null,
  ) {
    const chosen = () => browsers?.tracker.currentWidget?.selectedItems().next().value?.path ?? "";
    commands.addCommand(COMMAND, {
      label: "Explore with risknb",
      icon,
      describedBy: { args: { type: "object", properties: {} } },
      isVisible: () => KNOWN.test(chosen()),
      async execute() {
        const path = chosen();
        const sources = cellsFor(
          PathExt.basename(path),
          await beginning(await contents.getDownloadUrl(path)),
        );
        const cells = ["import risknb as rn", ...sources].map((source) => ({
          cell_type: "code",
          source,
          metadata: {},
          outputs: [],
          execution_count: null,
        }));
        const metadata = {
          kernelspec: { name: "python3", display_name: "Python 3", language: "python" },
        };
        const notebook = await contents.newUntitled({
          path: PathExt.dirname(path),
          type: "notebook",
        });
        const content = { cells, metadata, nbformat: 4, nbformat_minor: 4 };
        await contents.save(notebook.path, { type: "notebook", format: "json", content });
        // Unlike saving, renaming never replaces a file. If it is refused, Untitled serves.
        const named = await contents
          .rename(notebook.path, await notebookPath(contents, path))
          .catch(() => notebook);
        const panel: NotebookPanel | undefined = await commands.execute("docmanager:open", {
          path: named.path,
        });
        await Promise.all([panel?.revealed, panel?.sessionContext.ready]);
        // Notebook 7 opens it in another tab, where it is the user who runs it.
        if (panel) await NotebookActions.runAll(panel.content, panel.sessionContext);
      },
    });
    contextMenu.addItem({
      command: COMMAND,
      selector: '.jp-DirListing-item[data-isdir="false"]',
      rank: 1.5,
    });
  },
};
