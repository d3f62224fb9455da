// Integer arithmetic that gives the results of shared/base/fixed.c.

export const FULL_TURN_MDEG = 360_000;
/** Sines and cosines are scaled so that this value stands for 1. */
export const TRIG_ONE = 2 ** 30;
const QUARTER_TURN_MDEG = FULL_TURN_MDEG / 4;
const HALF_TURN_MDEG = FULL_TURN_MDEG / 2;
const LAST_SINE_POWER = 15n;
/** Pi times 2^40. */
const PI_Q40 = 3454217652358n;

export const clamp = (value: number, low: number, high: number) =>
  Math.max(low, Math.min(value, high));

/** The square root, rounded down. */
export const root = (value: number) => Math.floor(Math.sqrt(value));

export function bigRoot(value: bigint): bigint {
  let found = BigInt(root(Number(value)));
  while (found * found > value) {
    found--;
  }
  while ((found + 1n) ** 2n <= value) {
    found++;
  }
  return found;
}

/** The quotient to the nearest whole number, halves upwards. `under` must be positive. */
export function bigDivide(over: bigint, under: bigint): number {
  const shifted = over + under / 2n;
  return Number(shifted / under - (shifted % under < 0n ? 1n : 0n));
}

/** `span * part / whole`, rounded in the same way. The product may be too long for a double. */
export function share(span: number, part: number, whole: number): number {
  return Math.abs(span * part) + whole < 2 ** 52
    ? Math.floor((span * part + Math.floor(whole / 2)) / whole)
    : bigDivide(BigInt(span) * BigInt(part), BigInt(whole));
}

/** Taylor's series in Horner's form. */
function firstQuadrantSine(angleMdeg: number): number {
  if (angleMdeg === QUARTER_TURN_MDEG) {
    return TRIG_ONE;
  }
  const x = ((BigInt(angleMdeg) * PI_Q40) / BigInt(HALF_TURN_MDEG)) >> 10n;
  const square = (x * x) >> 30n;
  let factor = BigInt(TRIG_ONE);
  for (let power = LAST_SINE_POWER; power > 1n; power -= 2n) {
    factor = BigInt(TRIG_ONE) - ((square * factor) >> 30n) / (power * (power - 1n));
  }
  return Math.min(Number((x * factor) >> 30n), TRIG_ONE);
}

export function sine(angleMdeg: number): number {
  const angle = ((angleMdeg % FULL_TURN_MDEG) + FULL_TURN_MDEG) % FULL_TURN_MDEG;
  const inHalf = angle % HALF_TURN_MDEG;
  const size = firstQuadrantSine(Math.min(inHalf, HALF_TURN_MDEG - inHalf));
  return angle < HALF_TURN_MDEG ? size : -size;
}

export const cosine = (angleMdeg: number) => sine(angleMdeg + QUARTER_TURN_MDEG);
