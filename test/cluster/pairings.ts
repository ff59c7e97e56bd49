/**
 * The variants that the scenario with this number is run with. A move takes a hundred calls of kubectl, so each scenario
 * gets one variant in turn, and all of them only with ALL_PAIRS=1.
 */
export const variantsFor = <T>(scenario: number, variants: readonly T[]): T[] =>
  variants.filter((_, index) => process.env.ALL_PAIRS || index === scenario % variants.length);
