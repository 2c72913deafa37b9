export default {
  rootDir: '../..',
  testMatch: ['<rootDir>/tests/hosts/*.host.js'],
  modulePathIgnorePatterns: ['<rootDir>/build/'],
  transform: {},
  // The install from git is mostly spent waiting for others, so the rest runs beside it.
  maxWorkers: 2,
  testTimeout: 180_000,
};
