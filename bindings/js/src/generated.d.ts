// What the build supplies: Emscripten's loader, and the C interface as data.
export type Member = { name: string; type: string };
export const enums: Record<string, string[]>;
export const structs: Record<string, Member[]>;
export const handles: string[];
export const functions: Record<string, Member[]>;

export type Instance = {
  HEAPU8: Uint8Array;
  FS: { mkdirTree(path: string): void; chdir(path: string): void; unlink(path: string): void } & {
    writeFile(path: string, bytes: Uint8Array | string): void;
    readFile(path: string): Uint8Array;
    readdir(path: string): string[];
    stat(path: string): { mode: number };
    isDir(mode: number): boolean;
  };
  addFunction(callback: (...pointers: number[]) => number, signature: string): number;
  [exported: `_${string}`]: (...values: (number | bigint)[]) => number;
};
export function instantiate(options: { wasmBinary: ArrayBuffer | Uint8Array }): Promise<Instance>;
