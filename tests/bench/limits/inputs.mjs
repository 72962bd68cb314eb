export const mebibyte = 2 ** 20;
export const list = (length, make) => Array.from({ length }, (_, i) => make(i));
export const named = (length, make) => Object.fromEntries(list(length, (i) => [`f${i}`, make(i)]));
export const nest = (depth, wrap, core) =>
  list(depth, () => wrap).reduce((inner) => wrap(inner), core);

/**
 * `prepare(amount)` gives the call to time. `refusal` matches the message for one more than `limit`,
 * or for `past` where the amount is not the very thing that is limited.
 */
export const limited = (limit, refusal, prepare, past = limit + 1) => ({
  limit,
  refusal,
  prepare,
  past,
});

/** A costly use of several limits together. */
export const mixture = (limit, prepare) => ({ limit, prepare });
