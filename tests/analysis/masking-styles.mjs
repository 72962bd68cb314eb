// The ways in which real nodes hide or round small counts.
const toNearest = (step) => (count) => Math.round(count / step) * step;

// `show` gives what the node sends for a count. Undefined leaves a bucket out.
export const styles = {
  'left out': { masking: { below: 5 }, show: (n) => (n < 5 ? undefined : n) },
  zero: { masking: { below: 5 }, show: (n) => (n < 5 ? 0 : n) },
  'minus one': { masking: { below: 5 }, show: (n) => (n > 0 && n < 5 ? -1 : n) },
  'minus one, with no setting': { show: (n) => (n > 0 && n < 5 ? -1 : n) },
  'text, with no setting': { show: (n) => (n < 5 ? '<5' : n) },
  raised: { masking: { below: 10, shownAs: 10 }, show: (n) => (n > 0 && n < 10 ? 10 : n) },
  'rounded up': { masking: { roundTo: 10, rounding: 'up' }, show: (n) => Math.ceil(n / 10) * 10 },
  'hidden and rounded': {
    masking: { below: 5, roundTo: 5 },
    show: (n) => (n < 5 ? undefined : toNearest(5)(n)),
  },
};
