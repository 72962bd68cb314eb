declare module 'crosstally-modules/local.js' {
  const embedded: import('../wasm-module.js').EmbeddedModule<import('./engine.js').Binding>;
  export default embedded;
}
