function Test262Error() {}
