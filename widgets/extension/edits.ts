// Keeps each widget's edits in its cell's metadata, which JupyterLab sends back with the next run.
import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { Dialog, ICommandPalette, showDialog } from "@jupyterlab/apputils";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";
import type { Guest, KeptEdits } from "../shared/host";
import { codeCells, isSnapshot, modelIdOf, outputsOf, renewSnapshot } from "./outputs";

const KEY = "risknb";
const COMMAND = "risknb:remove-edits";
const ENDED = ["restarting", "autorestarting", "terminating", "dead"];

/** One notebook, and the widgets of its kernel. */
class Keeper {
  private readonly guests = new Set<Guest>();

  constructor(private readonly panel: NotebookPanel) {
    const { sessionContext, context } = panel;
    sessionContext.statusChanged.connect((_, status) => {
      if (ENDED.includes(status)) this.endAll();
    }, panel);
    sessionContext.kernelChanged.connect(() => this.endAll(), panel);
    sessionContext.connectionStatusChanged.connect((_, status) => {
      for (const guest of this.guests) guest.setConnected(status === "connected");
    }, panel);
    context.saveState.connect((_, state) => {
      if (state === "started") this.renewSnapshots(this.guests);
    }, panel);
  }

  keep(guest: Guest, { place, text }: KeptEdits): boolean {
    const { model, sessionContext } = this.panel;
    if (!model || !sessionContext.session?.kernel?.hasComm(guest.id)) return false;
    this.guests.add(guest);
    const cell = place && codeCells(model).find(({ id }) => id === place[0]);
    if (!cell) return false;
    const { [place[1]]: held = null, ...slots } = cell.getMetadata(KEY) ?? {};
    if (held === text) return true;
    if (text !== null) slots[place[1]] = text;
    if (Object.keys(slots).length > 0) cell.setMetadata(KEY, slots);
    else cell.deleteMetadata(KEY);
    // Edits name the cells that assigned inputs, and older formats do not save cells' ids.
    if (model.nbformatMinor < 5) Object.assign(model.sharedModel, { nbformat_minor: 5 });
    return true;
  }

  release(guest: Guest): void {
    if (this.guests.delete(guest)) this.renewSnapshots([guest]);
  }

  /** The snapshots show the edits, so they go too. */
  removeEdits(): void {
    for (const guest of this.guests) guest.leave();
    this.panel.model?.deleteMetadata("widgets"); // "Save Widget State" puts the edits there too.
    for (const cell of this.panel.model ? codeCells(this.panel.model) : []) {
      cell.deleteMetadata(KEY);
      const outputs = outputsOf(cell);
      const kept = outputs.filter((output) => !isSnapshot(output));
      if (kept.length < outputs.length) cell.outputs.fromJSON(kept.map((each) => each.toJSON()));
    }
  }

  private endAll(): void {
    for (const guest of this.guests) guest.setConnected(false);
    this.renewSnapshots(this.guests);
    this.guests.clear();
  }

  private renewSnapshots(guests: Iterable<Guest>): void {
    const { model } = this.panel;
    const outputs = model ? codeCells(model).flatMap(outputsOf).filter(isSnapshot) : [];
    for (const guest of guests) {
      for (const output of outputs) {
        if (modelIdOf(output.data) === guest.id) renewSnapshot(output, guest.still());
      }
    }
  }
}

export const edits: JupyterFrontEndPlugin<void> = {
  id: "risknb:edits",
  description: "Saves the edits that are made in widgets with the notebook.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ICommandPalette],
  activate({ commands, docRegistry }, tracker: INotebookTracker, palette: ICommandPalette | null) {
    const keepers = new Map<NotebookPanel, Keeper>();
    docRegistry.addWidgetExtension("Notebook", {
      createNew(panel: NotebookPanel) {
        keepers.set(panel, new Keeper(panel));
        panel.disposed.connect(() => keepers.delete(panel));
      },
    });
    globalThis.risknbHost = {
      keep: (guest, kept) =>
        [...keepers.values()].map((keeper) => keeper.keep(guest, kept)).includes(true),
      release(guest) {
        for (const keeper of keepers.values()) keeper.release(guest);
      },
    };
    commands.addCommand(COMMAND, {
      label: "Remove risknb's Edits from This Notebook…",
      describedBy: { args: { type: "object", properties: {} } },
      isEnabled: () => tracker.currentWidget !== null,
      async execute() {
        const keeper = tracker.currentWidget && keepers.get(tracker.currentWidget);
        const { button } = await showDialog({
          title: "Remove the edits?",
          body:
            "This removes all that was done with the mouse in this notebook's widgets, ballots " +
            "included, and the widgets' snapshots. Other outputs and remember= files stay.",
          buttons: [Dialog.cancelButton(), Dialog.warnButton({ label: "Remove" })],
          defaultButton: 0,
        });
        if (button.accept) keeper?.removeEdits();
      },
    });
    palette?.addItem({ command: COMMAND, category: "Notebook Operations" });
  },
};
