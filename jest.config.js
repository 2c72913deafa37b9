import { useSwiftShader } from './scripts/lib/swiftshader.mjs';

// A test's own process.env is a copy, which native code does not see.
useSwiftShader();

export default {
  testMatch: ['<rootDir>/tests/**/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/build/'],
  setupFiles: ['<rootDir>/tests/validation/record.mjs'],
  transform: {},
  testTimeout: 60_000,
};
