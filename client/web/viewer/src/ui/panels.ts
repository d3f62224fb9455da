// Keeps the panels from hiding the world on a small screen.

/** The same sizes as in pages/style.css. */
const SMALL_SCREEN = '(max-width: 1000px), (max-height: 500px)';

/** Folds the panels that can fold while the screen is small, and unfolds them when it is large. */
export function foldPanelsToFit(): void {
  const small = matchMedia(SMALL_SCREEN);
  const fold = () => {
    for (const panel of document.querySelectorAll<HTMLDetailsElement>('details.panel')) {
      panel.open = !small.matches;
    }
  };
  small.addEventListener('change', fold);
  fold();
}
