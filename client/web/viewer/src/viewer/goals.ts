// Sends characters to a clicked place, marks it, and says if they cannot get there.
import type { Client, Path } from 'wend-client';
import { distance } from '../geometry.ts';
import type { Point } from '../level.ts';
import type { Lines } from '../scene/lines.ts';
import { PALETTE } from '../scene/palette.ts';
import { byId, report, setText } from '../ui/dom.ts';

/** A click by a wall counts as reached this many radii from it, which covers a room's corner. */
const REACH_RADII = 1.5;
const REACH_SLACK = 0.05;
/** A character whose path ends farther than this from a goal keeps nobody from it. */
const NEAR_GOAL = 5;
/** The server allows a client 64 queries at once. */
const QUERY_LIMIT = 32;

interface Order {
  goal: Point;
  /** The path that `verdict` is about. */
  judged?: Path;
  verdict: 'unanswered' | 'walking' | 'cut off';
}

/** True for a path that shows that the character has been given another command. */
function supersedes({ reason, interim }: Path, { judged }: Order): boolean {
  const isNewMove = reason === 'move' && judged?.interim === false;
  return (
    isNewMove || ['steer', 'follow', 'teleport'].includes(reason) || (reason === 'stop' && !interim)
  );
}

const endOf = ({ points }: Path) => points[points.length - 1];

export class Goals {
  private readonly orders = new Map<number, Order>();
  private client: Client | undefined;
  /** The newest goal, and how many characters were sent to it. */
  private newest: { goal: Point; count: number } | undefined;
  /** The characters whose route has been asked for. */
  private readonly asked = new Set<number>();
  /** Whose paths end near each goal. It is kept for a frame, so that a crowd is searched only once. */
  private readonly nearGoals = new Map<Point, number[]>();

  attach(client: Client): void {
    this.client = client;
    // Another session may be with another server, whose characters have the same ids.
    client.on('connected', ({ resumed }) => resumed || this.orders.clear());
  }

  send(characters: number[], goal: Point): void {
    this.newest = { goal, count: characters.length };
    for (const id of characters) {
      const order: Order = { goal, verdict: 'unanswered' };
      this.orders.set(id, order);
      this.client?.move(id, goal).then(
        () => (order.verdict = 'walking'),
        (error) => {
          report(error);
          return this.orders.get(id) === order && this.orders.delete(id);
        },
      );
    }
  }

  /** `positions` holds the characters that are drawn, and `size` is that of a mark. */
  update(lines: Lines, positions: Map<number, Point>, size: number): void {
    const { client } = this;
    if (client?.state !== 'ready') {
      return;
    }
    this.nearGoals.clear();
    const marks = new Map<Point, Point[]>();
    for (const [id, order] of this.orders) {
      const path = client.path(id);
      if (!path || !this.review(client, path, order)) {
        this.orders.delete(id);
      } else if (positions.has(id)) {
        const stops = marks.get(order.goal) ?? [];
        marks.set(order.goal, stops);
        stops.push(...(order.verdict === 'cut off' ? [endOf(path)] : []));
      }
    }
    for (const [goal, stops] of marks) {
      const color = stops.length > 0 ? PALETTE.closed : PALETTE.own;
      lines.ring(goal, size, color);
      lines.cross(goal, size / 2, color);
      if (stops.length > 0) {
        lines.dashed([goal, stops[0]], color);
      }
    }
    setText(byId('outcome'), this.describe(marks));
  }

  private describe(marks: Map<Point, Point[]>): string {
    const stops = this.newest && marks.get(this.newest.goal);
    if (!this.newest || !stops?.length) {
      return '';
    }
    const { goal, count } = this.newest;
    return count > 1
      ? `There is no way there for ${stops.length} of the ${count} characters.`
      : `There is no way there. The path ends ${distance(stops[0], goal).toFixed(1)} m short.`;
  }

  /** Returns false once the order is over. One that is cut off lasts, since a way may open. */
  private review(client: Client, path: Path, order: Order): boolean {
    if (order.verdict === 'unanswered') {
      return true;
    }
    if (path.seq !== order.judged?.seq) {
      if (supersedes(path, order)) {
        return false;
      }
      this.judge(client, path, order);
      return true;
    }
    const isWalking = client.wayAhead(path.character).length > 1;
    return order.verdict === 'cut off' || path.interim || isWalking;
  }

  /** A path that has to wait for a query stays unjudged, and comes up again in a later frame. */
  private judge(client: Client, path: Path, order: Order): void {
    const { character } = path;
    const to = order.goal;
    const radius = client.radius(character) ?? 0;
    const isNear = (point: Point) => distance(point, to) <= radius * REACH_RADII + REACH_SLACK;
    const decide = (hasWay: boolean) => {
      order.judged = path;
      order.verdict = hasWay ? 'walking' : 'cut off';
    };
    if (path.interim || path.reason === 'pushed') {
      order.judged = path;
    } else if (path.status === 'reached' || isNear(endOf(path))) {
      decide(true);
    } else if (!this.isTaken(client, character, order.goal)) {
      decide(false);
    } else if (!this.asked.has(character) && this.asked.size < QUERY_LIMIT) {
      // A character also stops short of a goal that another has taken. A route ignores characters.
      this.asked.add(character);
      void client
        .findRoute(endOf(path), to, radius)
        .then(
          ({ points }) => decide(points.slice(-1).some(isNear)),
          () => decide(true),
        )
        .finally(() => this.asked.delete(character));
    }
  }

  /** True if another character of the same layer stands at the goal, or is going to. */
  private isTaken(client: Client, character: number, goal: Point): boolean {
    const gapOf = (id: number) => {
      const path = client.path(id);
      return path ? distance(endOf(path), goal) - 2 * (client.radius(id) ?? 0) : Infinity;
    };
    const near =
      this.nearGoals.get(goal) ?? client.characters().filter((id) => gapOf(id) < NEAR_GOAL);
    this.nearGoals.set(goal, near);
    const { layer, radius = 0 } = client.character(character) ?? {};
    return near.some(
      (id) => id !== character && client.character(id)?.layer === layer && gapOf(id) < 2 * radius,
    );
  }
}
