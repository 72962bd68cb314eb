/** `URL` has already put an IP address in its one plain form. */
export const isLoopback = ({ hostname }: URL): boolean =>
  /^(127\.[\d.]+|\[::1\]|(.*\.)?localhost)$/.test(hostname);
