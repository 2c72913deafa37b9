export default {
  testMatch: ['<rootDir>/tests/**/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/build/'],
  setupFiles: ['<rootDir>/tests/validation/record.mjs'],
  transform: {},
  testTimeout: 60_000,
};
