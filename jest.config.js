import { availableParallelism } from 'node:os';
import { useSwiftShader } from './scripts/lib/swiftshader.mjs';

// A test's own process.env is a copy, which native code does not see.
useSwiftShader();

export default {
  testMatch: ['<rootDir>/tests/**/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/build/'],
  setupFiles: ['<rootDir>/tests/validation/record.mjs'],
  transform: {},
  // By default Jest would leave one of two cores idle.
  maxWorkers: Math.min(availableParallelism(), 4),
  testTimeout: 120_000,
};
