// Where the nodes and arcs go.
import { Graph, layout } from "@dagrejs/dagre";
import { clamp } from "../shared/format";
import type { Arc, Parts, Variable } from "./parts";

const [HEAD, FIELD, ROW, MARGIN] = [22, 18, 16, 12];

export interface Point {
  x: number;
  y: number;
}

interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

export interface Route {
  path: string;
  middle: Point;
}

export interface Layout extends Size {
  isDown: boolean;
  /** By their centres. */
  boxes: Box[];
  routes: Route[];
}

/** A narrow node has its field for a number on a line of its own. */
function sizeOf({ name, states, shown, unit }: Variable, isNarrow: boolean) {
  const longest = Math.max(...shown.map((state) => states[state]?.length ?? 0));
  const [beside, below] = unit === null ? [0, 0] : isNarrow ? [0, FIELD] : [48, 0];
  const wanted = Math.max(name.length * 7.4 + 34 + beside, longest * 6.4 + 72);
  const rows = shown.length + (shown.length < states.length ? 1 : 0);
  return {
    width: isNarrow ? clamp(wanted, 108, 184) : clamp(wanted, 128, 232),
    height: HEAD + below + rows * ROW + 5,
  };
}

function arrange({ nodes, arcs }: Parts["graph"], isDown: boolean): Layout {
  // A layout to the right is one downwards, with x and y exchanged.
  const turned = ({ x, y }: Point) => (isDown ? { x, y } : { x: y, y: x });
  const upright = ({ width, height }: Size) =>
    isDown ? { width, height } : { width: height, height: width };
  const graph = new Graph();
  graph.setGraph({
    nodesep: 16,
    edgesep: 10,
    ranksep: nodes.length > 15 ? 44 : 28,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const [at, node] of nodes.entries()) graph.setNode(`${at}`, upright(sizeOf(node, !isDown)));
  for (const [parent, child] of arcs) graph.setEdge(`${parent}`, `${child}`, {});
  layout(graph);
  const boxes: Box[] = nodes.map((_, at) => graph.node(`${at}`));
  const ways: Point[][] = arcs.map(([parent, child]) => graph.edge(`${parent}`, `${child}`).points);
  // Dagre's size holds the nodes, but arcs may run outside them.
  const size: Size = graph.graph();
  const across = ways.flat().map(({ x }) => x);
  const shift = Math.max(0, MARGIN - Math.min(...across));
  const width = shift + Math.max(size.width, MARGIN + Math.max(...across));
  for (const point of [...boxes, ...ways.flat()]) point.x += shift;
  return {
    isDown,
    ...upright({ width, height: size.height }),
    boxes: boxes.map((box) => ({ ...turned(box), ...upright(box) })),
    routes: route(boxes, arcs, ways).map((stops) => curveThrough(stops, turned)),
  };
}

/** Dagre's arcs cut through nodes. These run straight past each rank, and turn only between ranks. */
function route(boxes: Box[], arcs: Arc[], ways: Point[][]): Point[][] {
  const reach = new Map<number, number>();
  for (const { y, height } of boxes) reach.set(y, Math.max(reach.get(y) ?? 0, height / 2));
  const centres = arcs.map(([parent, child], at) => [
    boxes[parent] as Box,
    ...(ways[at] ?? []).slice(1, -1).filter(({ y }) => reach.has(y)),
    boxes[child] as Box,
  ]);
  /** The arcs at one end of a node spread along it, in the order of where they lead. */
  const port = (arc: number, end: 0 | 1) => {
    const box = boxes[arcs[arc]?.[end] ?? 0] as Box;
    const towards = (at: number) => centres[at]?.at(end ? -2 : 1)?.x ?? 0;
    const mates = [...arcs.keys()].filter((at) => arcs[at]?.[end] === arcs[arc]?.[end]);
    const place = mates.sort((a, b) => towards(a) - towards(b)).indexOf(arc);
    return {
      x: box.x + box.width * ((place + 1) / (mates.length + 1) - 0.5),
      half: box.height / 2,
    };
  };
  return centres.map((points, arc) =>
    points.flatMap((point, at) => {
      const [isFirst, isLast] = [at === 0, at === points.length - 1];
      const rank = reach.get(point.y) ?? 0;
      const { x, half } = isFirst || isLast ? port(arc, isFirst ? 0 : 1) : { x: point.x, half: 0 };
      const [top, bottom] = isFirst ? [half, rank] : isLast ? [-rank - 8, -half] : [-rank, rank];
      return [
        { x, y: point.y + top },
        { x, y: point.y + bottom },
      ];
    }),
  );
}

function curveThrough(stops: Point[], turned: (point: Point) => Point): Route {
  const text = (x: number, y: number) => Object.values(turned({ x, y })).join();
  const steps = stops.map(({ x, y }, at) => {
    const last = stops[at - 1];
    if (!last) return `M${text(x, y)}`;
    const half = (last.y + y) / 2;
    return `C${text(last.x, half)} ${text(x, half)} ${text(x, y)}`;
  });
  return { path: steps.join(""), middle: turned(stops[stops.length >> 1] as Point) };
}

/** Downwards and, unless the network is large, rightwards too: the frame's shape decides. */
export const layouts = (graph: Parts["graph"]): Layout[] =>
  (graph.nodes.length > 60 ? [true] : [true, false]).map((isDown) => arrange(graph, isDown));
