// Bundles each widget's folder into one script and one style sheet, and gathers the licences.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../risknb/static";
const widgets = readdirSync(".").filter((name) => existsSync(`${name}/index.tsx`));

const { metafile } = await build({
  entryPoints: [
    ...widgets.flatMap((name) => [
      { in: `${name}/index.tsx`, out: name },
      { in: `${name}/style.css`, out: name },
    ]),
    // For a report's own tables, whether or not it holds a widget.
    { in: "shared/print.ts", out: "print" },
    { in: "shared/print.css", out: "print" },
  ],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  metafile: true,
});

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const folders = new Set(bundled.map((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0]));
const notices = [...folders].filter(Boolean).map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
});
writeFileSync(`${outdir}/THIRD-PARTY-LICENSES.txt`, notices.sort().join(`\n${"-".repeat(80)}\n`));
