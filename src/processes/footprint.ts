/**
 * A long run mostly waits, and makes short-lived garbage. V8 answers that with a young heap of up to 64 MB, and with
 * optimising compilers that cost more than they gain. The fork for each command then pays for those pages too.
 * The one exception is the loop in text/find-words.ts, through which all of a log passes.
 * Code that loads after this misses the compile cache, so call it once the run is under way.
 */
export function keepFootprintSmall(): void {
  process
    .getBuiltinModule('node:v8')
    .setFlagsFromString('--semi-space-growth-factor=1 --turbo-filter=nextHit* --no-maglev');
}
