package explain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
)

// What a closer look learns travels as samples whose Kind is a tag, so that the
// recorder joins the threads and maps the frames as it does for any recording.

// A tag says what a sample of a closer look stands for.
type tag struct {
	what   tagKind
	marker int
	extra  int // the caller's marker, or a valueType
}

// afterCallback stands in a tag for the caller, where the marker is only the likeliest.
const afterCallback = -1

type tagKind int

const (
	tagTotal     tagKind = iota // all allocations, whether or not a marker spoke
	tagSegment                  // those of a marker's segment
	tagLive                     // those of a segment that were still alive some turns later
	tagKept                     // those that were still alive after as many turns as a leak was watched for
	tagKeptTurns                // how many turns those come from
	tagEntry                    // those made on entering a function, before its first marker
	tagRuns                     // how often a segment ran
	tagValue                    // what it returned, and the bytes of new storage
	tagSurvived                 // allocations that outlived the young generation
	tagRetained                 // allocations that were still alive some turns later
	tagRecent                   // allocations of those later turns that were alive at their end
	tagAged                     // how many turns later that was
	tagGrowth                   // how far the live heap grew in so many turns
)

const tagFormat = "closer look %d %d %d"

func (t tag) String() string { return fmt.Sprintf(tagFormat, t.what, t.marker, t.extra) }

func tagOf(sample model.Sample) (t tag, found bool) {
	if !strings.HasPrefix(sample.Kind, tagFormat[:len("closer look")]) {
		return t, false
	}
	_, err := fmt.Sscanf(sample.Kind, tagFormat, &t.what, &t.marker, &t.extra)
	return t, err == nil
}

// The types of value that markers.js tells apart.
const (
	valueString = iota + 1
	valueArray
	valueView
	valueStorage
	valueTypes
)

// The first number of a message is its sort, plus four times a level or a type of value.
const (
	messageOpen  = 1 // then the marker, and its caller's
	messageValue = 2 // then the bytes of new storage
)

// A node is what the stack down to a node of a profile means.
type node struct {
	own     bool  // it is in gcprof's code
	message []int // the numbers that it spells, if it sends one
	sends   bool
	script  *sampler.Node // the innermost function of the program's scripts
	caller  *sampler.Node // the one before that
}

// isNative picks out built-ins and the runtime's own scripts, which get no markers.
func isNative(file string) bool {
	return file == "" || strings.HasPrefix(file, "node:") || strings.HasPrefix(file, "ext:")
}

func readNodes(profile *sampler.Profile) map[int]node {
	nodes := map[int]node{}
	var visit func(n *sampler.Node, here node, scale int)
	visit = func(n *sampler.Node, here node, scale int) {
		frame := n.CallFrame.Frame()
		digit, isDigit := strings.CutPrefix(frame.Function, "gcprof$digit")
		if (isDigit || frame.Function == "gcprof$comma") && here.message == nil {
			here.message, scale = []int{0}, 1
		}
		switch {
		case isDigit:
			here.message = slices.Clone(here.message)
			here.message[len(here.message)-1] += scale * int(digit[0]-'0')
			scale *= 8
		case frame.Function == "gcprof$comma":
			here.message, scale = append(slices.Clone(here.message), 0), 1
		case frame.Function == "gcprof$send":
			here.sends = true
		case sampler.IsOwnFrame(frame):
			here.own = true
		case sampler.IsCallerFrame(frame):
			here.own = here.own && !strings.HasPrefix(frame.Function, "gcprof$turn")
		case !here.own && !isNative(frame.File):
			here.script, here.caller = n, here.script
		}
		nodes[n.ID] = here
		for _, child := range n.Children {
			visit(child, here, scale)
		}
	}
	if profile.Head != nil {
		visit(profile.Head, node{}, 1)
	}
	return nodes
}

func sameFunction(a, b *sampler.Node) bool {
	return a != nil && b != nil && a.CallFrame == b.CallFrame
}

// A siteTally adds up tagged samples by node.
type siteTally map[siteKey]*struct{ count, bytes float64 }

type siteKey struct {
	tag
	node int
	size int64
}

func (t siteTally) add(key siteKey, count, bytes float64) {
	if t[key] == nil {
		t[key] = &struct{ count, bytes float64 }{}
	}
	t[key].count += count
	t[key].bytes += bytes
}

// samples gives the tally the stacks that the thread's own recording would have.
func (t siteTally) samples(profile *sampler.Profile, how sampler.Parameters) []model.Sample {
	sites := make([]sampler.RawSite, 0, len(t))
	for key, sum := range t {
		sites = append(sites, sampler.RawSite{
			NodeID: key.node, Kind: key.String(), Size: key.size, Count: int64(math.Round(sum.count)), Bytes: int64(math.Round(sum.bytes)),
		})
	}
	return (&sampler.Profile{Head: profile.Head, Sites: sites}).Read(how)
}

func inOrder(samples []sampler.RawSample) []sampler.RawSample {
	slices.SortFunc(samples, func(a, b sampler.RawSample) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	return samples
}

// messageBytes is the least size of a message: the sampler misses one in three thousand.
func messageBytes(interval int64) int64 { return max(8*interval, 256) }

// readMessages attributes a profile's samples to the markers that spoke before them.
// If only live objects were sampled, what must be tagLive or tagKept.
func readMessages(profile *sampler.Profile, sizes *sampler.SizeReader, what tagKind) siteTally {
	nodes, sizeOf, tally := readNodes(profile), sizes.Read(profile), siteTally{}
	seen := map[int]int{}
	var open struct {
		node
		marker, caller int
		runs           float64 // that this one stands for; 0 while no segment is open
	}
	for _, sample := range inOrder(profile.Samples) {
		at := nodes[sample.NodeID]
		switch {
		case at.sends && int64(sample.Size) < messageBytes(sizes.Interval): // the array's header
		case at.sends && len(at.message) == 3 && at.message[0]%4 == messageOpen && at.script != nil:
			open.node, open.marker, open.caller, open.runs = at, at.message[1], at.message[2], math.Ldexp(1, at.message[0]/4)
			if what == tagSegment {
				tally.add(siteKey{tag: tag{tagRuns, open.marker, open.caller}, node: at.script.ID}, open.runs, 0)
			}
		case at.sends && len(at.message) == 2 && at.message[0]%4 == messageValue && at.script != nil:
			if what == tagSegment {
				tally.add(siteKey{tag: tag{tagValue, open.marker, at.message[0] / 4}, node: at.script.ID}, open.runs, open.runs*float64(at.message[1]))
			}
		case at.sends:
			open.runs = 0
		case !at.own && at.script != nil:
			size, count := sizeOf(sample)
			key := siteKey{node: sample.NodeID, size: size}
			if what == tagSegment {
				tally.add(key, count, count*float64(size))
			}
			switch {
			case open.runs == 0:
				continue
			case sameFunction(at.script, open.script):
				key.tag = tag{what, open.marker, open.caller}
			case sameFunction(at.script, open.node.caller):
				// A callback has returned to the built-in that called it.
				key.tag = tag{what, open.caller, afterCallback}
			case what == tagSegment:
				key.tag = tag{what: tagEntry}
			default:
				continue
			}
			seen[key.marker]++
			tally.add(key, open.runs*count, open.runs*count*float64(size))
		}
	}
	// One or two survivors may be the compiler's, or the last of many.
	maps.DeleteFunc(tally, func(key siteKey, _ *struct{ count, bytes float64 }) bool {
		return key.what == tagKept && seen[key.marker] < 3
	})
	return tally
}
