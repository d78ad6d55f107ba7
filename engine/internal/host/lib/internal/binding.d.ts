// What the Go side of the host gives to the library. A ticket names a pending callback in the event loop; 0 names none.

type Bytes = string | ArrayBufferView;
type FileFacts = { mode: number; size: number; mtimeMs: number };

// Values (values.go)
export function kindOf(value: unknown): string;
export function describe(value: unknown): string;
export function namedKeys(array: object): PropertyKey[];
export function promiseState(promise: object): { state: 'pending' | 'fulfilled' | 'rejected'; result: unknown };
export function proxyParts(proxy: object): [target: any, handler: any];
export function remainingItems(iterator: object): { isPairs: boolean; items: any[] };
export function textWidth(text: string): number;

// Bytes (encoding.go, crypto.go)
export function encode(text: string, encoding: string): ArrayBuffer;
export function decode(bytes: Uint8Array, encoding: string): string;
export function isUTF8(bytes: Uint8Array): boolean;
export function newHash(algorithm: string): object | undefined;
export function updateHash(state: object, data: Bytes): void;
export function sumHash(state: object): ArrayBuffer;
export function fillRandom(view: ArrayBufferView): void;

// The event loop (loop.go)
export function nextTick(callback: () => void): void;
export function queueMicrotask(callback: () => void): void;
export function queueTask(callback: (value?: unknown) => void): void;
export function startImmediate(callback: () => void): number;
export function startTimer(callback: () => void, milliseconds: number): number;
export function cancel(ticket: number): void;
export function setReferenced(ticket: number, keepsAlive: boolean): void;

// The process (process.go)
export const timeOrigin: number;
export const processorCount: number;
export function now(): number;
export function processFacts(): { env: Record<string, string>; versions: Record<string, string> };
export function memoryUsage(): { rss: number };
export function cpuUsage(): { user: number; system: number };
export function cwd(): string;
export function chdir(path: string): void;
export function exit(status: number): never;
export function hasColors(descriptor: number): boolean;
export function terminalWidth(descriptor: number): number;

// Files (files.go). A position of -1 is the current one.
export function write(descriptor: number, data: Bytes, position?: number): number;
export const files: {
  open(path: string, flags: string, mode: number): number;
  close(descriptor: number): void;
  read(descriptor: number, into: Uint8Array, position: number): number;
  readAll(descriptor: number): ArrayBuffer;
  sync(descriptor: number): void;
  fstat(descriptor: number): FileFacts;
  stat(path: string): FileFacts;
  lstat(path: string): FileFacts;
  access(path: string, mode: number): void;
  readdir(path: string): string[];
  mkdir(path: string, recursive: boolean): string | undefined;
  mkdtemp(prefix: string): string;
  unlink(path: string): void;
  rmdir(path: string): void;
  removeAll(path: string): void;
  rename(from: string, to: string): void;
  symlink(target: string, path: string): void;
  realpath(path: string): string;
};

// The library (library.go)
export function builtinNames(): string[];
export function isBuiltin(name: string): boolean;
export function isLoaded(name: string): boolean;
export function requireBuiltin(name: string): any;

// Modules (commonjs.go, esm.go)
export function folderOf(path: string): string;
export function fileURL(path: string): string;
export function packageFolders(folder: string): string[];
export function resolveRequire(request: string, from: string): string | undefined;
export function readSource(path: string): string;
/** Returns undefined if the source is an ES module. */
export function compileCommonJS(source: string, path: string): Function | undefined;
export function requireModule(path: string): any;
export function runMainModule(url: string): void;

// Scripts (scripts.go, uncaught.go)
export function compileScript(code: string, filename: string, lineOffset: number, columnOffset: number): unknown;
export function compileFunction(code: string, filename: string, parameters: string[]): Function;
export function newContext(sandbox: object, console: object): unknown;
export function runScript(script: unknown, context: unknown, displayErrors: boolean, timeout: number): any;
/** Returns the source line of the first frame of a stack. */
export function sourceAt(stack: string): { line: string; column: number } | undefined;

// Threads (ports.go, workers.go)
export const threadId: number;
export const controlPort: number;
export function newChannel(): [number, number];
export function adoptPort(port: number): void;
export function releasePort(port: number): void;
export function listen(port: number, callback: () => void): number;
export function send(port: number, tokens: unknown[]): void;
/** Returns undefined if nothing waits, and null if nothing more can come. */
export function receive(port: number): any[] | null | undefined;
export function closePort(port: number): void;
export function startWorker(
  controlPort: number,
  onExit: (status: number, failure?: string) => void,
): { threadId: number; ticket: number };
export function stopWorker(threadId: number): void;

export {};
