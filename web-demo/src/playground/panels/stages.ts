import type { StageDescription, TracedStage } from 'ambrotype';
import { byId, element } from '../../shared/dom.js';
import { describePlace } from '../animation/grid-view.js';
import { figure } from './figures.js';

const NOTHING = '–';

function countsOf({ computed, computes, points, loads, mostKept, laneTypes }: TracedStage): string[] {
  const pointBytes = laneTypes.reduce((sum, type) => sum + (Number(type.slice(1)) / 8 || 1), 0);
  const storage = mostKept > 0 ? `${figure(mostKept)} points, ${figure(mostKept * pointBytes)} B` : 'none';
  if (computed === 'input') return [NOTHING, NOTHING, figure(loads), NOTHING];
  return [figure(computes), points > 0 ? `${figure(computes / points)}×` : NOTHING, figure(loads), storage];
}

/** Stages that could not be traced have no counts. */
export function showStages(stages: readonly (StageDescription | TracedStage)[], note: string): void {
  const rows = stages.map((stage) => {
    const counts = 'computes' in stage ? countsOf(stage) : Array<string>(4).fill(NOTHING);
    const cells = [describePlace(stage.computed), ...counts, stage.laneTypes.join(', ')];
    const heading = element('th', { scope: 'row' }, element('code', {}, stage.name));
    return element('tr', {}, heading, ...cells.map((text) => element('td', {}, text)));
  });
  byId('stage-rows', HTMLElement).replaceChildren(...rows);
  byId('stages-note', HTMLElement).textContent = note;
}
