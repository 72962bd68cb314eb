declare module 'crosstally-modules/local.js' {
  const embedded: import('../engine/wasm-module.js').EmbeddedModule<import('./engine.js').Binding>;
  export default embedded;
}

declare module 'crosstally-modules/writer.js' {
  const embedded: import('../engine/wasm-module.js').EmbeddedModule<import('./engine.js').Binding>;
  export default embedded;
}

declare module 'crosstally-modules/served.js' {
  const embedded: import('../engine/wasm-module.js').EmbeddedModule<import('./engine.js').Binding>;
  export default embedded;
}
