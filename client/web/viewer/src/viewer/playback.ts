// A replay's controls. They move the server's clock, so everyone who watches stays in step.
import type { Client, Recording } from 'wend-client';
import { button, byId, choice, element, setChoice, setText } from '../ui/dom.ts';
import { onShortcut, operatesControl } from '../ui/keys.ts';
import { Queue } from './queue.ts';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16, 64];

const speedText = (speed: number) => `${speed}×`;

function clockText(milliseconds: number): string {
  const tenths = Math.floor(Math.max(milliseconds, 0) / 100);
  const [hours, minutes] = [Math.floor(tenths / 36_000), Math.floor(tenths / 600) % 60];
  const seconds = ((tenths % 600) / 10).toFixed(1).padStart(4, '0');
  return hours > 0
    ? `${hours}:${String(minutes).padStart(2, '0')}:${seconds}`
    : `${minutes}:${seconds}`;
}

export class PlaybackControls {
  private client: Client | undefined;
  private shown: Recording | undefined;
  private readonly queue = new Queue();
  /** The speed in force, or while the replay is paused, the one at which Play goes on. */
  private speed = 1;
  /** Where the slider was last put, until the server has gone there. */
  private wanted: { timeMs: number; isSent: boolean } | undefined;
  private readonly playButton = button('Play', () => this.toggle());
  private readonly slider = element('input', { type: 'range', ariaLabel: 'Time' });
  private readonly marks = element('div', {});
  private readonly time = element('output', {});
  private readonly speeds = choice([], '', (text) => this.changeSpeed(parseFloat(text)));

  constructor() {
    const skip = (label: string, title: string, back: boolean) =>
      Object.assign(
        button(label, () => this.send((client) => client.skip(back))),
        { title, ariaLabel: title },
      );
    this.playButton.className = 'play';
    this.speeds.ariaLabel = 'Speed';
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    const track = element('div', { className: 'track' }, this.marks, this.slider);
    const skips = [skip('‹', 'Previous collision', true), skip('›', 'Next collision', false)];
    byId('timeline').append(this.playButton, ...skips, track, this.time, this.speeds);
    onShortcut((event) => {
      if (event.key === ' ' && this.shown && !operatesControl(event)) {
        // A control keeps the focus after a click, and Space would press it again.
        event.preventDefault();
        if (!event.repeat) {
          this.toggle();
        }
      }
    });
  }

  update(client: Client): void {
    const { recording, rate } = client;
    this.client = client;
    if (recording !== this.shown && client.state === 'ready') {
      this.show(recording);
    }
    if (recording) {
      const timeMs = Math.min(this.wanted?.timeMs ?? client.timeMs, recording.endMs);
      this.slider.valueAsNumber = timeMs;
      setText(this.playButton, rate > 0 ? 'Pause' : 'Play');
      setText(
        this.time,
        `${clockText(timeMs - recording.startMs)} / ${clockText(recording.endMs - recording.startMs)}`,
      );
      if (this.queue.isIdle) {
        this.speed = rate || this.speed;
        const speeds = [...new Set([...SPEEDS, this.speed])].sort((a, b) => a - b);
        setChoice(this.speeds, speeds.map(speedText), speedText(this.speed));
      }
    }
  }

  private show(recording: Recording | undefined): void {
    this.shown = recording;
    byId('timeline').hidden = !recording;
    byId('tools').hidden = byId('hint').hidden = recording !== undefined;
    if (recording) {
      const { startMs, endMs, marksMs } = recording;
      Object.assign(this.slider, { min: startMs, max: endMs });
      const marks = marksMs.map((timeMs) => {
        const mark = element('i', {});
        mark.style.left = `${(100 * (timeMs - startMs)) / (endMs - startMs)}%`;
        return mark;
      });
      this.marks.replaceChildren(...marks);
    }
  }

  private toggle(): void {
    this.send(async (client) => {
      const { rate, timeMs, recording } = client;
      if (recording && rate === 0 && timeMs >= recording.endMs) {
        await client.seek(recording.startMs);
      }
      await client.play(rate > 0 ? 0 : this.speed);
    });
  }

  private changeSpeed(speed: number): void {
    this.send(async (client) => {
      await (client.rate > 0 ? client.play(speed) : undefined);
      this.speed = speed;
    });
  }

  /** One seek waits at a time, however fast the slider moves. */
  private seek(timeMs: number): void {
    if (this.wanted && !this.wanted.isSent) {
      this.wanted.timeMs = timeMs;
      return;
    }
    const wanted = (this.wanted = { timeMs, isSent: false as boolean });
    this.send((client) => {
      wanted.isSent = true;
      return client.seek(wanted.timeMs).finally(() => {
        this.wanted = this.wanted === wanted ? undefined : this.wanted;
      });
    });
  }

  private send(request: (client: Client) => Promise<void>): void {
    this.queue.add(() => this.client && request(this.client));
  }
}
