// Puts a widget's component on the page: live through anywidget, or frozen in a snapshot.
import type { AnyWidget } from "@anywidget/types";
import { type ComponentType, render } from "preact";
import { Link, LinkContext } from "./link";
import { Stay } from "./stay";
import { bytesOf, decode, type Part } from "./wire";

type View<Parts> = ComponentType<{ parts: Parts }>;

/** anywidget's model cannot list its keys, so `names` does. tsc refuses a list that lacks a part. */
export function mount<Parts, Name extends keyof Parts & string>(
  Widget: View<Parts> & NoInfer<View<Pick<Parts, Name>>>,
  names: Name[],
) {
  function show(link: Link<Parts>, element: HTMLElement): () => void {
    const draw = () =>
      render(
        <LinkContext.Provider value={{ link: link as Link }}>
          <Widget parts={link.parts} />
        </LinkContext.Provider>,
        element,
      );
    link.views.add(draw);
    draw();
    return () => {
      link.views.delete(draw);
      render(null, element);
    };
  }

  const live: AnyWidget = () => {
    let link: Link<Parts>;
    return {
      initialize({ model }) {
        link = new Link((gesture) => model.send(gesture));
        const seen = new Map<string, Part>();
        const stay = new Stay(
          link as Link,
          () => Object.fromEntries([...seen].filter(([name]) => names.some((own) => own === name))),
          () => model.send("table"),
        );
        const update = () => {
          const changed: Record<string, unknown> = {};
          for (const name of ["frame", "edits", "code", "variables", ...names]) {
            const part: Part = model.get(`_part_${name}`);
            if (seen.get(name) !== part) changed[name] = decode(part);
            seen.set(name, part);
          }
          link.receive(changed);
          stay.update();
        };
        update();
        model.on("change:_part_frame", update); // It is in every update.
        model.on("msg:custom", ({ download, token, table, commits }, [data]) => {
          if (table) stay.receiveTable(commits, table);
          if (data && link.isOurs(token)) save(download, bytesOf(data));
        });
        return () => {
          link.stop();
          stay.end();
        };
      },
      render: ({ el }) => show(link, el),
    };
  };

  function snapshot(id: string, styles: string, parts: Record<string, Part>): void {
    const holder = document.getElementById(id);
    const link = new Link<Parts>();
    link.receive(Object.fromEntries(Object.entries(parts).map(([k, part]) => [k, decode(part)])));
    const element = document.createElement("div");
    holder?.replaceChildren(
      Object.assign(document.createElement("style"), { textContent: styles }),
      element,
    );
    show(link, element);
  }

  return { live, snapshot };
}

function save(name: string, data: ArrayBuffer): void {
  const href = URL.createObjectURL(new Blob([data]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
