package heap

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gcprof/engine/internal/value"
)

// newTree returns a binary tree of objects, with a number at each leaf.
func newTree(h *Heap, depth int) Value {
	if depth == 0 {
		return h.Number(0.5)
	}
	left, right := newTree(h, depth-1), newTree(h, depth-1)
	h.NewObject(value.Null, 2) // garbage between the survivors
	node := h.NewObject(value.Null, 2)
	copy(h.Slice(h.Objects[node.Index()].Slots, 2), []Value{left, right})
	return node
}

func sumTree(h *Heap, node Value) float64 {
	if node.IsNumber() {
		return h.Float(node)
	}
	slots := h.Objects[node.Index()].Slots
	return sumTree(h, h.Cell(slots, 0)) + sumTree(h, h.Cell(slots, 1))
}

func recovered(f func()) (cause any) {
	defer func() { cause = recover() }()
	f()
	return nil
}

func TestParallelCollectionKeepsExactlyTheSurvivors(t *testing.T) {
	const depth = 20 // more than serialSweepBytes survives
	h := New(Options{Workers: 4})
	forest := h.NewHandle(h.NewArray(0))
	for range 1 << 11 {
		h.Push(forest.Value, newTree(h, depth-11))
	}
	h.Collect(true)
	sum := 0.0
	for i := range h.ArrayLength(forest.Value) {
		sum += sumTree(h, h.Element(forest.Value, i))
	}
	if want := 1<<depth - 1<<11; len(h.Objects) != want || sum != 1<<depth/2 {
		t.Errorf("%d objects with sum %v, want %d with %d", len(h.Objects), sum, want, 1<<depth/2)
	}
}

func TestWeakTableKeepsAValueOnlyThroughItsKey(t *testing.T) {
	h := New(Options{})
	weak := h.NewHandle(h.NewTable(WeakTable))
	const chain = 100_000
	first, lost := h.NewArray(0), h.NewArray(0)
	for range chain { // each entry is found alive only after the next one
		key := h.NewArray(0)
		h.TableSet(weak.Value, key, first)
		first = key
	}
	h.TableSet(weak.Value, lost, h.NewArrayOf(lost))
	key := h.NewHandle(first)
	h.Collect(true)
	if last := h.TableGet(weak.Value, h.TableGet(weak.Value, key.Value)); !last.IsArray() || len(h.Arrays) != chain+1 || h.TableSize(weak.Value) != chain {
		t.Fatalf("%d arrays and %d entries are left", len(h.Arrays), h.TableSize(weak.Value))
	}
	h.Release(key)
	h.Collect(true)
	if len(h.Arrays) != 0 || h.TableSize(weak.Value) != 0 {
		t.Errorf("%d arrays and %d entries outlive their keys", len(h.Arrays), h.TableSize(weak.Value))
	}
}

func TestWeakReferenceHoldsUntilTheJobEnds(t *testing.T) {
	h := New(Options{})
	weak := h.NewHandle(h.NewWeak(h.NewArray(0)))
	if h.Collect(true); !h.WeakTarget(weak.Value).IsArray() {
		t.Fatal("the target died during its job")
	}
	h.ClearKeptObjects()
	if h.Collect(true); h.WeakTarget(weak.Value) != value.Undefined {
		t.Error("the target outlived its job")
	}
}

func TestUnusedKeysAreFreed(t *testing.T) {
	h := New(Options{})
	h.Collect(true)
	before := h.Size()
	for i := range 1000 {
		h.TextKey(value.TextOf(fmt.Sprint("a key made at run time ", i)))
	}
	if h.Collect(true); h.Size() != before {
		t.Errorf("the heap went from %d to %d bytes", before, h.Size())
	}
}

func TestObjectsUsedAsMapsLeaveShapesForOthers(t *testing.T) {
	h := New(Options{})
	for i := range 5000 {
		o := h.NewObject(value.Null, 4)
		for j := range 100 {
			h.AddProperty(o, h.TextKey(value.TextOf(fmt.Sprint(i, ",", j))), value.Zero, Plain)
		}
		h.ClearFlags(o, Writable)
	}
	if h.Transition(EmptyShape, KeyName, Plain) == DictionaryShape || len(h.Shapes) > maxShapes/4 {
		t.Errorf("there are %d shapes", len(h.Shapes))
	}
}

func TestStressModeFindsAMissingBarrier(t *testing.T) {
	h := New(Options{Stress: true})
	block := h.NewHandle(h.NewBlock(1))
	h.Collect(false)
	young := h.Number(0.5)
	h.Slice(block.Value, 1)[0] = young
	if cause := fmt.Sprint(recovered(h.CollectIfDue)); !strings.Contains(cause, "no write barrier") {
		t.Errorf("the collection ended with %s", cause)
	}
}

func TestLimit(t *testing.T) {
	for name, safepoint := range map[string]func(*Heap){"with safepoints": (*Heap).CollectIfDue, "without": func(*Heap) {}} {
		h := New(Options{Limit: 4 << 20})
		list := h.NewHandle(value.Null)
		cause := recovered(func() {
			for range 1 << 20 {
				if list.Value = h.NewObject(list.Value, 4); h.Allocated > h.Trigger {
					safepoint(h)
				}
			}
		})
		if end, _ := cause.(Termination); !errors.Is(end.Err, ErrLimit) {
			t.Errorf("%s: ended with %v at %d bytes", name, cause, h.Size())
		}
	}
}

func TestFates(t *testing.T) {
	h := New(Options{})
	h.Site = func() uint32 { return h.Path(0, 1) }
	h.StartProfile(ProfileOptions{})
	h.Number(0.5)
	promoted, old := h.NewHandle(h.Number(1.5)), h.NewHandle(h.Number(2.5))
	h.Collect(false)
	h.Release(promoted)
	h.NewHandle(h.Number(3.5))
	h.Number(4.5)
	h.RaiseFloor() // what a floor protects is not therefore retained
	want := [fates]Amount{DiedYoung: {2, 32}, Promoted: {1, 16}, Retained: {2, 32}}
	if tallies := h.Profile(); len(tallies) != 1 || tallies[0].Fates != want || h.Float(old.Value) != 2.5 {
		t.Errorf("got %+v, want fates %v", tallies, want)
	}
}

func TestRecursionAddsNoPaths(t *testing.T) {
	h := New(Options{})
	path := h.Path(0, 100)
	for i := range uint64(10000) {
		path = h.Path(path, i*i%7)
	}
	if len(h.paths.nodes) > 100 {
		t.Errorf("%d paths for 5 locations", len(h.paths.nodes))
	}
}

func TestFloat16RoundTrips(t *testing.T) {
	for bits := range 1 << 16 {
		if f := FromFloat16(uint16(bits)); !math.IsNaN(f) && ToFloat16(f) != uint16(bits) {
			t.Fatalf("%#x came back as %#x", bits, ToFloat16(f))
		}
	}
}
