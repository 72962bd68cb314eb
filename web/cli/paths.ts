import { isAbsolute, relative, sep } from 'node:path';

/** The way from `folder` to `path`, if that lies inside it. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return way.split(sep)[0] === '..' || isAbsolute(way) ? undefined : way;
}
