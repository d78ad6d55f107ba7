package model

// maxFrameIntervalMs is that of a 60 Hz display. A page whose median frame is longer misses frames.
const maxFrameIntervalMs = 1000.0 / 60

// MarkTurnsAsFrames sets the frame interval and the note of a recording whose turns are animation frames.
func (r *Recording) MarkTurnsAsFrames() {
	r.FrameIntervalMs = min(r.MedianMs(), maxFrameIntervalMs)
	r.Runtime.Note = "a turn lasts from one animation frame to the next, so its time includes the wait"
}
