export default {
  testMatch: ['<rootDir>/tests/**/*.test.js'],
  modulePathIgnorePatterns: ['<rootDir>/build/'],
  transform: {},
  testTimeout: 60_000,
};
