/** `donor__gender` and `donor.gender` are one field, which discovery knows by the latter. */
export const dotted = (name: string): string => name.replaceAll('__', '.');
