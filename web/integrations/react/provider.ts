// Owns a federation for as long as a part of the page is mounted.
import {
  createContext,
  createElement,
  useContext,
  useEffect,
  useMemo,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
} from 'react';
import { CrosstallyError } from '../../client/errors.js';
import { createFederation, type Federation } from '../../client/federation.js';
import type { FederationOptions } from '../../types/network.js';

/** Both are undefined on the server, and while the engine loads. */
export interface FederationState {
  federation?: Federation;
  error?: unknown;
}

export type FederationProviderProps = { children?: ReactNode } & (
  | {
      /** The provider creates the federation, and closes it. Null waits. */ options: FederationOptions | null;
      federation?: never;
    }
  | {
      /** One of your own, which stays open. */ federation: Federation | undefined;
      options?: never;
    }
);

const Context = /* @__PURE__ */ createContext<FederationState | undefined>(undefined);

const indexNumbers = new WeakMap<object, number>();
let indexesSeen = 0;

function numberOf(index: object): number | undefined {
  if (!indexNumbers.has(index)) indexNumbers.set(index, ++indexesSeen);
  return indexNumbers.get(index);
}

/** Equal for options that differ only in being written out again. */
const signatureOf = (options: FederationOptions) =>
  JSON.stringify(
    { ...options, local: [options.local ?? []].flat().map(numberOf) },
    (_, value: unknown) =>
      typeof value === 'function' ? 'function' : value instanceof Headers ? [...value] : value,
  );

/** The options, with each function passing its calls on to that of the latest render. */
function following(options: FederationOptions, latest: () => object | null): FederationOptions {
  const entries = Object.entries(options).map(([name, value]: [string, unknown]) => {
    if (typeof value !== 'function') return [name, value];
    const call = (...given: unknown[]): unknown => {
      const current: unknown = Reflect.get(latest() ?? {}, name);
      return Reflect.apply(typeof current === 'function' ? current : value, undefined, given);
    };
    return [name, call];
  });
  return Object.fromEntries(entries) as FederationOptions;
}

function useOwnFederation(options: FederationOptions | null): FederationState {
  const signature = options && signatureOf(options);
  const latest = useRef(options);
  const [held, setHeld] = useState<FederationState & { signature: string }>();
  useEffect(() => {
    latest.current = options;
  });

  useEffect(() => {
    if (signature === null || latest.current === null) return;
    let isMounted = true;
    let created: Federation | undefined;
    createFederation(following(latest.current, () => latest.current)).then(
      (federation) => {
        created = federation;
        if (isMounted) setHeld({ signature, federation });
        else federation.close();
      },
      (error: unknown) => {
        if (isMounted) setHeld({ signature, error });
      },
    );
    return () => {
      isMounted = false;
      created?.close();
      setHeld(undefined);
    };
  }, [signature]);

  return held?.signature === signature ? held : {};
}

/** A change in the data of `options`, such as a token or `identity`, starts afresh. */
export function FederationProvider(props: FederationProviderProps): ReactElement {
  const { federation = props.federation, error } = useOwnFederation(props.options ?? null);
  const value = useMemo(() => ({ federation, error }), [federation, error]);
  return createElement(Context.Provider, { value }, props.children);
}

export function useFederation(): FederationState {
  const state = useContext(Context);
  if (state) return state;
  throw new CrosstallyError(
    'invalid_config',
    "Crosstally's hooks need a <FederationProvider> above them.",
  );
}
