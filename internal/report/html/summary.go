package html

// A Summary is the text that the page shares with the terminal. Package report formats it.
type Summary struct {
	Title    []string `json:"-"` // the heading, and then its details
	Warnings []string `json:"-"`
	Notes    []string `json:"-"`
	Facts    []Fact   `json:"facts"`

	Changes []Change `json:"changes,omitempty"`

	WorstTurns *WorstTurns `json:"worstTurns,omitempty"`

	Findings      []Finding `json:"findings,omitempty"`
	FindingNotes  []string  `json:"-"`
	LatentPreface string    `json:"latentPreface,omitempty"`

	// HasOutsideSites selects whether the page offers the sites of Recording.Outside.
	HasOutsideSites bool `json:"-"`
}

// A Fact is one headline figure.
type Fact struct {
	Name    string   `json:"name"`
	Value   string   `json:"value"`
	Details []string `json:"details,omitempty"`
	Tone    Tone     `json:"tone,omitempty"`
}

// A Tone selects the colour of a verdict or a change. The zero value is neutral.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
)

// A Change is one row of a comparison's figures.
type Change struct {
	Label string   `json:"label"`
	Cells []string `json:"cells"` // before, after, change and interval
	Tone  Tone     `json:"tone,omitempty"`
}

// WorstTurns lists the slow and the large turns.
type WorstTurns struct {
	Heading     string    `json:"heading"`
	Columns     []string  `json:"columns"` // the names of each row's cells
	Rows        []TurnRow `json:"rows,omitempty"`
	Conclusion  string    `json:"conclusion,omitempty"`
	ThresholdMs float64   `json:"thresholdMs"` // a turn longer than this is slow
}

// A TurnRow is one turn, or the worst of some that recur.
type TurnRow struct {
	Index   int      `json:"index"`
	Cells   []string `json:"cells"`
	Details []string `json:"details,omitempty"`

	SinceTurn *int `json:"sinceTurn,omitempty"` // if a pause made the turn slow, the turn of the previous collection of its generation
	IsDelayed bool `json:"isDelayed,omitempty"` // most of its time went to the interval before it
}

// A Finding is garbage with one cause. Backticks delimit code in its text.
type Finding struct {
	Title     string    `json:"title"`
	Figures   []string  `json:"figures"`             // the amount first
	Collapsed bool      `json:"collapsed,omitempty"` // the terminal omits it at this --top
	Latent    bool      `json:"latent,omitempty"`    // V8's inlining prevents it today
	Snippets  []Snippet `json:"snippets,omitempty"`
	Note      string    `json:"note,omitempty"`
	Why       string    `json:"why,omitempty"`
	Fix       string    `json:"fix,omitempty"`
	Before    string    `json:"before,omitempty"` // an example of the fix
	After     string    `json:"after,omitempty"`
}

// A Snippet is a finding's expressions in one file, in source order.
type Snippet struct {
	Heading     string       `json:"heading"`
	File        string       `json:"file"`
	IsCaller    bool         `json:"isCaller,omitempty"` // its expressions call the code that allocates
	Expressions []Expression `json:"expressions"`
}

// An Expression is the part of Source between the UTF-16 offsets From and To.
type Expression struct {
	Line   int    `json:"line"`
	Source string `json:"source"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Label  string `json:"label,omitempty"`
}
