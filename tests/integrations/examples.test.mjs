// The examples in Chromium, on the published libraries and three real Arranger nodes.
import { after, afterEach, before, describe } from 'node:test';
import { arrangerCases } from './cases/arranger.mjs';
import { instantsearchCases } from './cases/instantsearch.mjs';
import { manualCases } from './cases/manual.mjs';
import { reactCases } from './cases/react.mjs';
import { Stage } from './stage.mjs';

const stage = new Stage();
before(() => stage.start());
afterEach(() => stage.reset());
after(() => stage.stop());

describe("Arranger's components and charts", () => arrangerCases(stage));
describe('InstantSearch', () => instantsearchCases(stage));
describe('React', () => reactCases(stage));
describe('The manual', () => manualCases(stage));
