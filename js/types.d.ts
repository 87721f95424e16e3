// Shapes that several modules share. Those in `Payload` are generated from Python by `npm run lint`.

type State = Payload.State;
type Where = State["where"];
type Entry = Where[string];
type Bounds = Payload.Bounds;
type Column = Payload.ColumnOutline;
type Both<Value> = Payload.Both<Value>;
type TableName = keyof Both<unknown>;

type View = keyof Payload.Views;
/** What a view gives when it has something to show. */
type PayloadOf<Name extends View> = Exclude<Payload.Views[Name], Payload.Reason>;
/** The views whose payloads have a certain shape. */
type ViewOf<Shape> = { [Name in View]: PayloadOf<Name> extends Shape ? Name : never }[View];
/** A payload, or a reason with none of its fields. */
type OrReason<Data> =
  (Data & { reason?: undefined }) | (Payload.Reason & { [Key in keyof Data]?: undefined });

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

interface Reply extends Payload.Reply {
  bytes?: DataView<ArrayBuffer>;
}

/** Where payloads come from: the kernel, or an exported file. */
interface Source {
  live: boolean;
  silent: boolean;
  fetch(request: Payload.Request, signal: AbortSignal): Promise<Reply>;
  library(signal: AbortSignal): Promise<BlobPart>;
}

/** Turns a fixed text about rows into one about whatever is on screen. */
type Words = (text: string) => string;

/** What every part of one mounted widget can use. */
interface Shell {
  source: Source;
  store: Store;
  printing: boolean;
  /** The finding whose evidence is on screen. */
  evidence: Payload.FindingCard | null;
  /** A column of the rows, or of the histories once `byEntity` has resolved. */
  column(name: string): Column;
  /** The context in which each entity's history is one row. */
  byEntity(): Promise<Context>;
  /** Add conditions to the filter. Absent where no kernel can recompute. */
  filter?: (where: Where) => void;
  openEvidence(finding: Payload.FindingCard): void;
  focusTab(name: string): void;
  /** Update the open tab after a change to one of its own controls. */
  refresh(): void;
}

/** The same, on the columns of the rows or on those of the histories. */
interface Context extends Shell {
  outline: Payload.Outline;
  names: string[];
  words: Words;
  /** What the finding on screen names in a column. */
  marks(name: string): Payload.Mark[];
  chart(layers: import("./plots/bokeh.js").Layer[], words?: Words): import("./plots/chart.js").Chart;
}

/** One update of one tab. It is abandoned as soon as a newer one starts. */
interface Task {
  state: State;
  signal: AbortSignal;
  /** A view's payload. Throws the reason if there is none. */
  fetch<Name extends View>(view: Name, extra?: Omit<Payload.Request, "view">): Promise<PayloadOf<Name>>;
  /** Show what has been drawn so far, and say what is still being worked on. */
  reveal(pending: string): void;
}

interface Tab {
  element: HTMLElement;
  update(run: Task): Promise<unknown>;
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
  /** The positions of ticks that stay when others have to go. */
  kept?: number[];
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
  /** What a finding names. Each is framed. */
  cited?: Box[];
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
  /** The size of the labels across and down. */
  fontSizes: Point;
}
