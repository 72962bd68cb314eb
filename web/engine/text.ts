// A key may start with a byte order mark.
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { ignoreBOM: true });

export const decode = (bytes: Uint8Array | undefined): string => decoder.decode(bytes);
