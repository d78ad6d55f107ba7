package report

import (
	"io"
	"strings"
	"sync"

	"gcprof/internal/recorder"

	"github.com/schollz/progressbar/v3"
)

// Progress is a line that shows how far a run is, on a terminal only.
type Progress struct {
	to io.Writer

	mu      sync.Mutex
	started bool
	label   string
	bar     *progressbar.ProgressBar
	stage   recorder.Progress // of the bar, without the figures
}

// NewProgress returns a line that shows nothing until it is started.
func NewProgress(to io.Writer) *Progress { return &Progress{to: to} }

// Start shows updates from now on, after a label that may be empty.
func (p *Progress) Start(label string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started, p.label = IsTerminal(p.to), Text(label)
}

// Update redraws the line.
func (p *Progress) Update(at recorder.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.started {
		return
	}
	if stage := (recorder.Progress{Warming: at.Warming, Of: at.Of}); p.bar == nil || stage != p.stage {
		p.erase()
		total := at.Of
		if total == 0 {
			total = -1 // a spinner
		}
		p.stage, p.bar = stage, progressbar.NewOptions(total, progressbar.OptionSetWriter(p.to), progressbar.OptionSetWidth(20),
			progressbar.OptionClearOnFinish(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	text := "measuring"
	if at.Warming {
		text = "warming up: " + Plural(at.Turns, "turn")
	}
	p.bar.Describe(strings.TrimSpace(p.label + " " + text))
	_ = p.bar.Set(at.Turns) // progress is not worth an error
}

// Clear removes the line, and shows no more until the next Start.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.started = false
}

func (p *Progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
