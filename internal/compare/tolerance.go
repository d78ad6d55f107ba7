package compare

// ValuesWithTolerance is Values for a figure in which a difference of up to tolerance does not matter.
func ValuesWithTolerance(before, after []float64, tolerance float64) Change {
	return estimate(before, after, 0, tolerance)
}

// Median is the value of the median run, as a Change gives it for each side.
func Median(values []float64) float64 { return median(values) }
