declare module 'crosstally-modules/local.js' {
  const embedded: import('../wasm-module.js').EmbeddedModule<import('./engine.js').Exports>;
  export default embedded;
}
