package heap

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gcprof/engine/internal/value"
)

// startCycleNow empties the nursery and starts concurrent marking.
func startCycleNow(h *Heap) {
	if h.Collect(false); h.cycle == nil {
		h.startCycle()
	}
}

func awaitCycle(h *Heap) {
	for h.cycle != nil {
		h.Collect(false)
	}
}

func TestACycleKeepsWhatIsMovedBehindTheMarker(t *testing.T) {
	h := New(Options{Workers: 1})
	source, target := h.NewHandle(h.BlockOf(newTree(h, 3))), h.NewHandle(h.NewBlock(1))
	garbage := h.NewHandle(newTree(h, 3))
	h.Collect(false)
	h.Release(garbage)
	startCycleNow(h)
	h.SetCell(target.Value, 0, h.Cell(source.Value, 0))
	h.SetCell(source.Value, 0, value.Undefined)
	awaitCycle(h)
	objects := h.collector.byTag[value.TagObject]
	if objects.freeCount != 7 {
		t.Fatalf("%d objects are free, expected the 7 of the released tree", objects.freeCount)
	}
	promoted := h.NewHandle(newTree(h, 4))
	h.Collect(false)
	if sums := [2]float64{sumTree(h, h.Cell(target.Value, 0)), sumTree(h, promoted.Value)}; sums != [2]float64{4, 8} || len(h.Objects) != 7+15 {
		t.Errorf("the trees sum to %v in %d objects, expected [4 8] in 22", sums, len(h.Objects))
	}
}

func TestACycleKeepsWhatAWeakReferenceOrAKeyRevives(t *testing.T) {
	h := New(Options{})
	read, unread := h.NewHandle(h.NewWeak(newTree(h, 2))), h.NewHandle(h.NewWeak(newTree(h, 2)))
	attributes := h.NewHandle(h.NewTable(WeakTable))
	h.TableSet(attributes.Value, h.WeakTarget(read.Value), newTree(h, 3))
	text := value.TextOf("a key that is made twice")
	h.TextKey(text)
	h.ClearKeptObjects()
	startCycleNow(h)
	target, key := h.NewHandle(h.WeakTarget(read.Value)), h.NewHandle(h.TextKey(text))
	awaitCycle(h)
	h.NewHandle(newTree(h, 6)) // fills whatever has been freed
	h.Collect(false)
	if h.IsCleared(read.Value) || !h.IsCleared(unread.Value) || h.Text(key.Value) != text {
		t.Fatalf("cleared: %v and %v; the key is %q", h.IsCleared(read.Value), h.IsCleared(unread.Value), h.Text(key.Value))
	}
	if sums := [2]float64{sumTree(h, target.Value), sumTree(h, h.TableGet(attributes.Value, target.Value))}; sums != [2]float64{2, 4} {
		t.Errorf("the trees sum to %v, expected [2 4]", sums)
	}
}

func TestStressModeFindsAMissingSnapshotBarrier(t *testing.T) {
	h := New(Options{Stress: true, Workers: 1})
	block := h.NewHandle(h.BlockOf(h.NewArray(0)))
	startCycleNow(h)
	h.Slice(block.Value, 1)[0] = value.Null
	if cause := fmt.Sprint(recovered(func() { awaitCycle(h) })); !strings.Contains(cause, "no snapshot barrier") {
		t.Errorf("the cycle ended with %s", cause)
	}
}

// The heap is large enough to start its own cycles. Under the race detector this checks the snapshot's locking too.
func TestCollectionsDoNotDependOnTheMarkingGoroutine(t *testing.T) {
	const treeCount, depth = 20_000, 4
	type outcome struct {
		collections []Collection
		tallies     []Tally
	}
	simulate := func(workers int) (result outcome) {
		h, random, cycleCount := New(Options{Workers: workers}), rand.New(rand.NewPCG(1, 2)), 0
		h.OnCollect = func(c Collection) {
			c.Pause = 0
			if result.collections = append(result.collections, c); c.Major && h.collector.byTag[value.TagObject].freeCount > 0 {
				cycleCount++
			}
		}
		h.Site = func() uint32 { return h.Path(0, 1) }
		h.StartProfile(ProfileOptions{})
		forest := h.NewHandle(h.NewArray(0))
		for i := range 5 * treeCount {
			h.SetElement(forest.Value, i%treeCount, newTree(h, depth))
			// Exchange two subtrees, so that references move between marked and unmarked objects.
			x, y := h.Element(forest.Value, random.IntN(min(i+1, treeCount))), h.Element(forest.Value, random.IntN(min(i+1, treeCount)))
			x, y = h.Objects[x.Index()].Slots, h.Objects[y.Index()].Slots
			left := h.Cell(x, 0)
			h.SetCell(x, 0, h.Cell(y, 0))
			if h.SetCell(y, 0, left); h.Allocated > h.Trigger {
				h.CollectIfDue()
			}
		}
		for i := range treeCount {
			if sum := sumTree(h, h.Element(forest.Value, i)); sum != 1<<depth/2 || cycleCount < 2 {
				t.Fatalf("tree %d sums to %v after %d cycles", i, sum, cycleCount)
			}
		}
		result.tallies = h.Profile()
		numbers := slices.IndexFunc(result.tallies, func(t Tally) bool { return t.Kind == KindHeapNumber })
		if retained := result.tallies[numbers].Fates[Retained].Count; retained != treeCount<<depth {
			t.Errorf("%d numbers are retained, expected %d", retained, treeCount<<depth)
		}
		return result
	}
	if serial, concurrent := simulate(1), simulate(2); !reflect.DeepEqual(serial, concurrent) {
		t.Errorf("with one goroutine: %+v\nwith two: %+v", serial, concurrent)
	}
}
