/** A request may write `donor.gender` as `donor__gender`. */
export const dotted = (name: string): string => name.replaceAll('__', '.');

/** The field that a request means by this name. A column may itself be called `race___1`. */
export const fieldNamed = <Field>(byName: ReadonlyMap<string, Field>, name: string) =>
  byName.get(name) ?? byName.get(dotted(name));
