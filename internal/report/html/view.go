package html

// A view is all that the page shows; page/view.mjs has the same types for the scripts.
// The scripts sum the samples of the selected turns into the flame graph, the sites and the source lines.
type view struct {
	Summary
	PerTurn  bool `json:"perTurn"`
	Compared bool `json:"compared"`
	Lines    bool `json:"lines"` // an innermost frame's line is the allocating line

	// The samples cover TurnCount turns from FirstTurn. TurnCount is 1 where their bytes need no division.
	FirstTurn int `json:"firstTurn"`
	TurnCount int `json:"turnCount"`

	Timelines []timeline `json:"timelines,omitempty"`
	Boxes     []box      `json:"boxes"`
	Samples   []sample   `json:"samples,omitempty"`
	Depth     int        `json:"depth"`
	Tables    []table    `json:"tables"`
	Frames    []frame    `json:"frames"`
	Files     []string   `json:"files"`

	HasClearChange bool `json:"hasClearChange,omitempty"` // in a comparison's total garbage
}

// A timeline is one run. Its first WarmupStepCount steps are warm-up.
type timeline struct {
	Name            string  `json:"name"`
	Steps           []step  `json:"steps"`
	Warmup          int     `json:"warmup"`
	WarmupStepCount int     `json:"warmupStepCount"`
	Phases          []phase `json:"phases,omitempty"`
}

// A step is a model.Step. The maxima are set only where it has several turns.
type step struct {
	Turns   int     `json:"turns,omitempty"`
	Garbage int64   `json:"bytes,omitempty"` // heap plus off-heap
	OffHeap int64   `json:"offHeap,omitempty"`
	Ms      float64 `json:"ms,omitempty"`
	PauseMs float64 `json:"pause,omitempty"`
	Minor   int     `json:"minor,omitempty"`
	Major   int     `json:"major,omitempty"`
	Forced  int     `json:"forced,omitempty"`

	OutsideBytes   int64   `json:"outsideBytes,omitempty"`
	OutsideMs      float64 `json:"outsideMs,omitempty"`
	OutsidePauseMs float64 `json:"outsidePause,omitempty"`

	MaxGarbage int64   `json:"maxBytes,omitempty"`
	MaxMs      float64 `json:"maxMs,omitempty"`
	MaxPauseMs float64 `json:"maxPause,omitempty"`
}

type phase struct {
	First   int     `json:"first"`
	Turns   int     `json:"turns"`
	Garbage float64 `json:"garbage"`
}

// A box is a node of the flame graph. The first is the root, and a parent precedes its children.
type box struct {
	Parent int `json:"parent,omitempty"`
	Frame  int `json:"frame,omitempty"`
}

// A sample is bytes that belong to one box, and to one site of a table.
type sample struct {
	Box    int     `json:"box,omitempty"`
	Bytes  float64 `json:"bytes,omitempty"`
	Before float64 `json:"before,omitempty"`
	Turns  []int64 `json:"turns,omitempty"` // triples of first turn, turn count and bytes

	IsWarmup bool `json:"isWarmup,omitempty"` // it counts only in a selection of its turns
}

// A table holds the sites at one depth.
type table struct {
	Depth        int    `json:"depth"`
	Sites        []site `json:"sites"`
	OutsideSites []site `json:"outsideSites,omitempty"`
}

// A site's Count and Margin are those of its Bytes. The scripts scale them to the selection.
type site struct {
	Frames  []int   `json:"frames"`
	Samples []int   `json:"samples"`
	Kind    string  `json:"kind,omitempty"`
	Size    int64   `json:"size,omitempty"`
	Thread  string  `json:"thread,omitempty"`
	Bytes   int64   `json:"bytes,omitempty"`
	Count   int64   `json:"count,omitempty"`
	Margin  float64 `json:"margin,omitempty"`
	Clear   bool    `json:"clear,omitempty"`
	Moved   bool    `json:"moved,omitempty"`
}

type frame struct {
	Function string   `json:"name"`
	File     int      `json:"file"`
	Line     int      `json:"line,omitempty"`
	Source   *excerpt `json:"source,omitempty"`
	// SourceNote qualifies Source, or says why it is missing.
	SourceNote string `json:"sourceNote,omitempty"`
}

// An excerpt is the source around a frame.
type excerpt struct {
	First int      `json:"first"`
	Lines []string `json:"lines"`
}
