// The JupyterLab extension. It also loads in Notebook 7, which has no Launcher.
import { edits } from "./edits";
import { explore } from "./explore";
import { snapshots } from "./snapshots";
import { tutorials } from "./tutorials";

export default [tutorials, explore, snapshots, edits];
