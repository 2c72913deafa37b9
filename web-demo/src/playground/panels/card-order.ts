// In one column, what the tour speaks of comes next to it. The cards themselves move, since Tab and screen readers
// do not follow an order that is given by a style.

import { byId } from '../../shared/dom.js';

export function orderCards(): void {
  const tour = byId('tour', HTMLElement);
  const [algorithm, schedule, result, inside] = ['algorithm', 'schedule', 'result', 'inside'].map((name) =>
    byId(`${name}-card`, HTMLElement),
  );
  const isOneColumn = getComputedStyle(tour.parentElement ?? tour).display === 'contents';
  const followTour = isOneColumn && !tour.hidden;
  if (followTour === (tour.nextElementSibling === inside)) return;

  const focused = document.activeElement;
  if (followTour) {
    tour.after(inside, schedule);
  } else {
    algorithm.after(schedule);
    result.after(inside);
  }
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}
