// What wasm.go gives to webassembly.js. A Handle is a module, memory, table or global of the store.

export type Handle = object;
export type Kind = 'function' | 'table' | 'memory' | 'global' | 'tag';
export type CompiledModule = {
  handle: Handle;
  imports: { module: string; name: string; kind: Kind; valueType?: string }[];
  exports: { name: string; kind: Kind; index: number }[];
  sections: { name: string; data: ArrayBuffer }[];
};

/** Returns a string if the module is invalid. */
export function compile(bytes: ArrayBufferView): CompiledModule | string;
export function instantiate(module: Handle, imports: (Handle | Function)[]): (Handle | Function)[];
export function newMemory(minimum: number, maximum: number | undefined): Handle;
export function getBuffer(memory: Handle): ArrayBuffer;
export function growMemory(memory: Handle, pageCount: number): number;
export function newTable(elementType: string, minimum: number, maximum: number | undefined): Handle;
export function getTableSize(table: Handle): number;
export function getElement(table: Handle, index: number): unknown;
export function setElement(table: Handle, index: number, value: unknown): void;
/** Returns the previous size, or -1. */
export function growTable(table: Handle, count: number, value: unknown): number;
export function newGlobal(valueType: string, mutable: boolean, value: unknown): Handle;
export function getGlobal(global: Handle): unknown;
export function setGlobal(global: Handle, value: unknown): void;
