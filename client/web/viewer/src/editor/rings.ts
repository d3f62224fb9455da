// Measures outlines in plan.
import type { Pair, Point } from '../level.ts';
import type { Rect } from './level-reader.ts';

export function boundsOf(ring: Pair[]): Rect {
  const [xs, zs] = [ring.map(([x]) => x), ring.map(([, z]) => z)];
  return [Math.min(...xs), Math.min(...zs), Math.max(...xs), Math.max(...zs)];
}

export function encloses(ring: Pair[], { x, z }: Point): boolean {
  const crossings = ring.filter(([ax, az], index) => {
    const [bx, bz] = ring[(index + 1) % ring.length];
    return az > z !== bz > z && x < ax + ((z - az) * (bx - ax)) / (bz - az);
  });
  return crossings.length % 2 === 1;
}
