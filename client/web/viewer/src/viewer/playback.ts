// A replay's controls. They move the server's clock, so everyone who watches stays in step.
import type { Client, Recording } from 'wend-client';
import { button, byId, choice, element, isTyping, report, setText } from '../ui/dom.ts';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16, 64];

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
  private speed = 1;
  /** Where the slider was last put, until the server has gone there. */
  private wantedMs: number | undefined;
  private readonly playButton = button('Play', () => this.toggle());
  private readonly slider = element('input', { type: 'range', ariaLabel: 'Time' });
  private readonly marks = element('div', {});
  private readonly time = element('output', {});
  private readonly speeds = choice(
    SPEEDS.map((speed) => `${speed}×`),
    '1×',
    (text) => {
      this.speed = parseFloat(text);
      if (this.client?.rate) {
        this.client.play(this.speed).catch(report);
      }
    },
  );

  constructor() {
    const skip = (label: string, title: string, back: boolean) =>
      Object.assign(
        button(label, () => void this.client?.skip(back).catch(report)),
        { title, ariaLabel: title },
      );
    this.playButton.className = 'play';
    this.speeds.ariaLabel = 'Speed';
    this.slider.oninput = () => void this.seek(this.slider.valueAsNumber);
    const track = element('div', { className: 'track' }, this.marks, this.slider);
    const skips = [skip('‹', 'Previous collision', true), skip('›', 'Next collision', false)];
    byId('timeline').append(this.playButton, ...skips, track, this.time, this.speeds);
    addEventListener('keydown', (event) => {
      if (event.key === ' ' && this.shown && !isTyping(event)) {
        // A button keeps the focus after a click, and Space would press it again.
        if (event.target instanceof HTMLButtonElement) {
          event.preventDefault();
        }
        this.toggle();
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
      const timeMs = Math.min(this.wantedMs ?? client.timeMs, recording.endMs);
      this.slider.valueAsNumber = timeMs;
      setText(this.playButton, rate > 0 ? 'Pause' : 'Play');
      setText(
        this.time,
        `${clockText(timeMs - recording.startMs)} / ${clockText(recording.endMs - recording.startMs)}`,
      );
      if (rate > 0 && document.activeElement !== this.speeds) {
        this.speed = rate;
        this.speeds.value = `${rate}×`;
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
    const { client, shown } = this;
    if (client && shown) {
      if (client.rate === 0 && client.timeMs >= shown.endMs) {
        client.seek(shown.startMs).catch(report);
      }
      client.play(client.rate > 0 ? 0 : this.speed).catch(report);
    }
  }

  /** One seek is on its way at a time, however fast the slider moves. */
  private async seek(timeMs: number): Promise<void> {
    const busy = this.wantedMs !== undefined;
    this.wantedMs = timeMs;
    if (busy) {
      return;
    }
    for (let sentMs; sentMs !== this.wantedMs;) {
      sentMs = this.wantedMs;
      await this.client?.seek(sentMs).catch(report);
    }
    this.wantedMs = undefined;
  }
}
