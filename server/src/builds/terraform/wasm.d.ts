/** The build puts the bytes into the bundle. */
declare module "*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}
