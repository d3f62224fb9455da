// The panel that saves the draft, and says truthfully whether it is saved.
import { HttpError } from '../level.ts';
import { button, byId, element, messageOf, report, setText, showModal, toast } from '../ui/dom.ts';
import type { Draft } from './draft.ts';
import { CONFLICT } from './edit-server.ts';

/** Work that is on the page, and not yet in the draft. */
export interface LooseWork {
  exists(): boolean;
  /** Puts it into the draft. */
  enter(): void;
}

function actions(...buttons: HTMLElement[]): HTMLElement {
  return element('div', { className: 'actions' }, ...buttons);
}

function listOf(causes: string[]): string {
  return causes.map((cause) => cause.replace(/\.$/, '')).join('; ');
}

export class FilePanel {
  /** Esc may close the dialog that is open. */
  canDismiss = true;
  private readonly draft: Draft;
  private readonly loose: LooseWork;
  private readonly name: string;
  private readonly trouble = element('p', {});

  constructor(draft: Draft, loose: LooseWork) {
    this.draft = draft;
    this.loose = loose;
    this.name = draft.level.name ?? 'world.json';
    setText(byId('world'), this.name);
    byId('notice').append(this.trouble, actions(button('Download a copy', () => this.download())));
    draft.server.onTrouble = () => this.refresh();
    addEventListener('beforeunload', (event) => this.isSaved || event.preventDefault());
    for (const type of ['input', 'keyup', 'focusout']) {
      addEventListener(type, () => this.refresh());
    }
  }

  private get isSaved(): boolean {
    return this.draft.isSaved && !this.loose.exists();
  }

  refresh(): void {
    const { isSaved, name } = this;
    const { trouble } = this.draft.server;
    const status = this.draft.isSaving ? 'Saving…' : 'Unsaved changes';
    byId('status').dataset.state = isSaved ? 'ready' : 'changed';
    setText(byId('status'), isSaved ? 'No unsaved changes' : status);
    document.title = `${isSaved ? '' : '• '}${name} · Wend editor`;
    byId('notice').hidden = trouble === undefined;
    setText(
      this.trouble,
      `${trouble} This page keeps your edits, and goes on when “wend edit ${name}” answers here.`,
    );
  }

  /** With a revision, it overwrites that version of the file. */
  save(revision?: string): void {
    showModal();
    // The message of the last save would be taken for the outcome of this one.
    byId('toasts').replaceChildren();
    this.loose.enter();
    this.draft.save(revision).then(
      (refusals) =>
        refusals.length === 0
          ? toast('Saved.')
          : report(`Saved, but without what was refused: ${listOf(refusals)}`),
      (error) =>
        error instanceof HttpError && error.status === CONFLICT
          ? this.askAboutConflict(error.message)
          : this.explainFailure(error),
    );
  }

  private askAboutConflict(revision: string): void {
    showModal(
      'The file has changed',
      `Another program or tab has written ${this.name} since this page read it. To keep both, your version goes into a new file beside it.`,
      actions(
        button('Keep both', () => void this.keepBoth()),
        button('Overwrite it', () => this.save(revision)),
        button('Cancel', () => showModal()),
      ),
    );
  }

  private async keepBoth(): Promise<void> {
    this.canDismiss = false;
    showModal('Saving a copy…', '', actions(button('Download a copy', () => this.download())));
    try {
      const copy = await this.draft.saveCopy();
      showModal(
        'Both versions are kept',
        `Yours is in ${copy}, and ${this.name} is as the other program left it.`,
        actions(button(`Open ${this.name}`, () => location.reload())),
      );
    } catch (error) {
      this.canDismiss = true;
      this.explainFailure(error);
    }
  }

  private explainFailure(error: unknown): void {
    showModal(
      'Nothing was saved',
      messageOf(error),
      actions(
        button('Download a copy', () => this.download()),
        button('Close', () => showModal()),
      ),
    );
  }

  private download(): void {
    this.loose.enter();
    const href = URL.createObjectURL(new Blob([this.draft.text], { type: 'application/json' }));
    element('a', { href, download: this.name }).click();
  }
}
