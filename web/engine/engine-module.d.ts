declare module 'crosstally-modules/engine.js' {
  const embedded: import('./wasm-module.js').EmbeddedModule<import('./bridge.js').Bridge>;
  export default embedded;
}
