function assert(condition) { if (!condition) throw new Test262Error(); }
