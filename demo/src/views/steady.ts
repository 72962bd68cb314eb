// A click can change the height of what stands above it, which would move another control under
// the pointer. So those blocks may not shrink, and the page scrolls by as much as they grow.
import { useEffect, useRef } from 'preact/hooks';

/** Returns a function that ends the scrolling. The blocks keep their `minHeight`. */
function holdAbove(blocks: HTMLElement[], clicked: HTMLElement): () => void {
  const above = blocks.slice(0, blocks.indexOf(clicked));
  const heights = above.map((block) => block.offsetHeight);
  above.forEach((block, i) => (block.style.minHeight = `${heights[i] ?? 0}px`));

  const topOf = () => clicked.getBoundingClientRect().top;
  let top = topOf();
  // If the last block shrank, the page could become too short to stay where it is scrolled to.
  const kept = clicked === blocks.at(-1) ? Math.min(clicked.offsetHeight, innerHeight - top) : 0;
  clicked.style.minHeight = `${kept}px`;
  const follow = () => (top = topOf());
  const observer = new ResizeObserver(() => {
    if (clicked.isConnected)
      (clicked.closest('aside, dialog') ?? window).scrollBy(0, topOf() - top);
  });
  for (const block of above) observer.observe(block);
  addEventListener('scroll', follow, true);
  return () => {
    observer.disconnect();
    removeEventListener('scroll', follow, true);
  };
}

type AreaEvent = PointerEvent & { currentTarget: HTMLElement };

/** Handlers for an element whose blocks, found by `selector`, stand one above another. */
export function useSteady(selector: string) {
  const stop = useRef<() => void>(undefined);
  useEffect(() => () => stop.current?.(), []);

  function hold(area: HTMLElement, target?: EventTarget | null) {
    const blocks = [...area.querySelectorAll<HTMLElement>(selector)];
    const clicked = blocks.find((block) => target instanceof Node && block.contains(target));
    stop.current?.();
    stop.current = clicked && holdAbove(blocks, clicked);
    for (const block of blocks.slice(clicked ? blocks.indexOf(clicked) + 1 : 0)) {
      block.style.minHeight = '';
    }
  }
  return {
    // In the capturing phase, before the click has changed anything.
    onPointerUpCapture: ({ currentTarget, target }: AreaEvent) => hold(currentTarget, target),
    onPointerLeave: ({ currentTarget, pointerType }: AreaEvent) => {
      if (pointerType === 'mouse') hold(currentTarget);
    },
  };
}
