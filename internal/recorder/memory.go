package recorder

// readPeakRSS keeps the peak resident set size of a thread's process, which can be read only while that is alive.
func (g *group) readPeakRSS(t *Thread) {
	if !g.options.TimingOnly || t.ReadPeakRSS == nil {
		return
	}
	bytes := t.ReadPeakRSS()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.peakRSS[t] = max(g.peakRSS[t], bytes)
}

// sumPeakRSS adds up the processes' peaks. It returns nil if any is unknown.
func (g *group) sumPeakRSS() *int64 {
	var sum int64
	for _, bytes := range g.peakRSS {
		if bytes == 0 {
			return nil
		}
		sum += bytes
	}
	if sum == 0 {
		return nil
	}
	return &sum
}
