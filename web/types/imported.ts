/**
 * The type as TypeScript sees it in an imported JSON file: words are any string, pairs are lists,
 * and the items of a list have each other's keys, as undefined.
 */
export type Imported<Value> = Value extends string
  ? string
  : Value extends number
    ? number
    : Value extends boolean
      ? boolean
      : Value extends readonly (infer Item)[]
        ? readonly Imported<Item>[]
        : Value extends object
          ? { [Key in keyof Value]: Imported<Value[Key]> | undefined }
          : Value;
