// Shapes that several modules share. The answers' shapes are set in synthwidget/views/.

type Entry = string | number | boolean | null | Bounds | Entry[];
type Bounds = { min: string | number | null; max: string | number | null };
type Where = Record<string, Entry>;
type TableName = "original" | "synthetic";
type Both<Value> = Record<TableName, Value>;

interface Column {
  name: string;
  kind: "numeric" | "categorical" | "datetime";
  levels: { label: string; where: Entry }[];
}

/** What stays the same under every filter and generator. */
interface Outline {
  columns: Column[];
  generators: string[];
  /** Whether single rows can be asked for. */
  records: boolean;
  /** Whether a filter costs a pass over the files, and so waits for Apply. */
  lazy: boolean;
  /** The filter that the Report came with, in words. */
  base: string;
  bokeh: string;
  /** Multiplies the pauses before slow work. An exported file has none. */
  pace?: number;
  subsets?: { name: string; where: Where; withheld: string | null }[];
}

interface Score {
  name: string;
  value: number | null;
  expected: number | null;
  scale: [number, number];
  percent: boolean;
  help: string;
  reason: string | null;
}

interface Finding {
  message: string;
  kind: string;
  serious: boolean;
  columns: string[];
  where: Where;
  tab: string | null;
}

/** Row counts in even bins. */
interface Histogram {
  edges: number[];
  ticks: Tick[];
  counts: Both<number[]>;
  /** Smoothed shares of each table, one a bin. Without them the bins are drawn as steps. */
  curves: Both<number[]> | null;
  rows: Both<number>;
  lows: Bounds["min"][];
  highs: Bounds["max"][];
}

interface State {
  tab: string;
  pair: [string, string] | null;
  where: Where;
  generator: string | null;
}

/** The part of anywidget's model that is used. */
interface Model {
  get(name: string): any;
  set(name: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: (...values: any[]) => void): void;
  off(event: string, listener: (...values: any[]) => void): void;
  send(message: unknown): void;
}

interface Store {
  read(): State;
  write(changes: Partial<State>): void;
  watch(listener: () => void, signal: AbortSignal): void;
}

interface Question {
  view: string;
  generator?: string | null;
  where?: Where;
  columns?: string[];
}

interface Reply {
  request: Question;
  data?: any;
  error?: string;
  buffer?: number;
  bytes?: DataView<ArrayBuffer>;
}

/** Where answers come from: the kernel, or an exported file. */
interface Source {
  live: boolean;
  silent: boolean;
  ask(request: Question, signal: AbortSignal): Promise<Reply>;
  library(signal: AbortSignal): Promise<BlobPart>;
}

/** What every part of one mounted widget can use. */
interface Context {
  outline: Outline;
  source: Source;
  store: Store;
  printing: boolean;
  /** The finding whose evidence is on screen. */
  evidence: Finding | null;
  column(name: string): Column;
  chart(layers: import("./plots/bokeh.js").Layer[]): import("./plots/chart.js").Chart;
  /** Add conditions to the filter. Absent where no kernel can recompute. */
  filter?: (where: Where) => void;
  openEvidence(finding: Finding): void;
  /** Update the open tab after a change to one of its own controls. */
  refresh(): void;
}

/** One update of one tab. It is abandoned as soon as a newer one starts. */
interface Run {
  state: State;
  signal: AbortSignal;
  /** The answer's data. Throws the reason if there is none. */
  ask(view: string, extra?: Partial<Question>): Promise<any>;
  /** Show what has been drawn so far, and say what is still being worked on. */
  reveal(pending: string): void;
}

interface Tab {
  element: HTMLElement;
  update(run: Run): Promise<unknown>;
}

type Point = [number, number];
type Tick = [position: number, label: string];
type Box = { left: number; right: number; bottom: number; top: number };
type Tip = { titles: string[]; facts: [string, string][]; action?: string | false };
type Spot = Box & { tip(): Tip; pick?: () => void; chosen?: () => boolean };

interface Axis {
  range: [number, number];
  ticks?: Tick[];
  grid?: boolean;
  /** Whether ticks are names, one a unit, which should be slanted rather than dropped. */
  named?: boolean;
  /** The most pixels that one unit may take. */
  unit?: number;
}

/** A chart as plain marks. Their fields are those of the Bokeh glyphs in plots/bokeh.js. */
interface Scene {
  x: Axis;
  y: Axis;
  /** Pixels. Without it, a unit is as tall as it is wide. */
  height?: number;
  boxes?: object[];
  areas?: object[];
  lines?: object[];
  dots?: object[];
  texts?: object[];
  spots?: Spot[];
  brush?: (low: number, high: number) => void;
  zoom?: (from: Point, to: Point) => void;
  turn?: (right: number, down: number) => void;
}

/** The plotting area and its margins, in pixels, with the labels that fit. */
interface Frame extends Box {
  width: number;
  height: number;
  slant: number;
  xTicks: Tick[];
  yTicks: Tick[];
}
