// A widget's output shows live while the kernel has it, and as its snapshot when it does not.
import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { type IRenderMime, MimeModel } from "@jupyterlab/rendermime";
import { Panel } from "@lumino/widgets";
import { LIVE, modelIdOf, OURS } from "./outputs";

class Chooser extends Panel implements IRenderMime.IRenderer {
  private check = () => {};
  private liveId: string | undefined;

  constructor(private readonly notebook: NotebookPanel) {
    super();
    this.node.style.overflow = "visible";
    // After a page's reload, the widgets of a running kernel come back a moment later.
    notebook.sessionContext.statusChanged.connect(() => this.check(), this);
  }

  async renderModel({ data, metadata, trusted }: IRenderMime.IMimeModel): Promise<void> {
    const { rendermime } = this.notebook.content;
    const id = modelIdOf(data);
    if (id === this.liveId) return; // Only the snapshot behind it has been renewed.
    const isLive = () => trusted && !!this.notebook.sessionContext.session?.kernel?.hasComm(id);
    const show = () => {
      const kept = Object.entries(data).filter(
        ([type]) => type !== OURS && (type !== LIVE || isLive()),
      );
      const model = new MimeModel({ data: Object.fromEntries(kept), metadata, trusted });
      const type =
        rendermime.preferredMimeType(model.data, trusted ? "any" : "ensure") ?? "text/plain";
      this.liveId = type === LIVE ? id : undefined;
      this.check = type === LIVE ? () => {} : () => void (isLive() && show());
      for (const old of [...this.widgets]) old.dispose();
      const renderer = rendermime.createRenderer(type);
      this.addWidget(renderer);
      return renderer.renderModel(model);
    };
    await show();
  }
}

export const snapshots: JupyterFrontEndPlugin<void> = {
  id: "risknb:snapshots",
  description: "Shows a widget's snapshot when no kernel has the widget.",
  autoStart: true,
  activate({ docRegistry }) {
    docRegistry.addWidgetExtension("Notebook", {
      createNew(notebook: NotebookPanel) {
        const factory = {
          safe: true,
          mimeTypes: [OURS],
          createRenderer: () => new Chooser(notebook),
        };
        notebook.content.rendermime.addFactory(factory, -100);
      },
    });
  },
};
