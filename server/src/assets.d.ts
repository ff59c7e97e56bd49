// The build puts these files into the bundle.

declare module "*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "*.sh" {
  const text: string;
  export default text;
}
