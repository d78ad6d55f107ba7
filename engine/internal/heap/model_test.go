package heap

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gcprof/engine/internal/value"

	"pgregory.net/rapid"
)

// thing is what the heap should hold: a number, a string, or a container of other things.
type thing struct {
	number float64
	text   string
	kind   value.Tag
	keys   []string // of an object or a table, beside items
	items  []*thing
}

// box is Go data that holds a Value.
type box struct{ held Value }

func (b *box) Trace(v *Visitor) { v.Visit(&b.held) }

// world applies each operation to a heap and to plain Go data.
type world struct {
	*Heap
	roots  [4]Value
	things [4]*thing
	// pinned is what Go code under each floor holds in unrooted variables.
	pinned []pin
}

type pin struct {
	trigger int
	value   Value
	thing   *thing
}

var (
	anyRoot = rapid.IntRange(0, 3)
	anyKey  = rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "g", "h", "a longer key", "another long key", "\u0100", "7"})
)

func (w *world) create(t *rapid.T) {
	kinds := []value.Tag{value.TagNumber, value.TagString, value.TagObject, value.TagArray, value.TagTable, value.TagForeign}
	i, x := anyRoot.Draw(t, "root"), &thing{kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
	w.things[i] = x
	switch x.kind {
	case value.TagNumber:
		x.number = float64(rapid.IntRange(-4, 4).Draw(t, "halves")) / 2
		w.roots[i] = w.Number(x.number)
	case value.TagString:
		left, right := anyKey.Draw(t, "left"), anyKey.Draw(t, "right")
		x.text, w.roots[i] = left+right, w.Join(w.String(left), w.String(right))
	case value.TagObject:
		w.roots[i] = w.NewObject(value.Null, 1)
	case value.TagArray:
		w.roots[i] = w.NewArray(0)
	case value.TagTable:
		w.roots[i] = w.NewTable(MapTable)
	case value.TagForeign:
		x.items, w.roots[i] = []*thing{{kind: value.TagNumber}}, w.NewForeign(&box{value.Zero})
	}
}

func (w *world) store(t *rapid.T) {
	to, from, key := anyRoot.Draw(t, "to"), anyRoot.Draw(t, "from"), anyKey.Draw(t, "key")
	owner, v, x := w.roots[to], w.roots[from], w.things[to]
	switch x.kind {
	case value.TagArray:
		for range rapid.SampledFrom([]int{1, 1, 60}).Draw(t, "times") {
			w.Push(owner, v)
			x.items = append(x.items, w.things[from])
		}
		return
	case value.TagForeign:
		w.Foreign(owner).(*box).held, x.items[0] = v, w.things[from]
		return
	case value.TagObject:
		w.DefineProperty(owner, w.TextKey(value.TextOf(key)), v, Plain)
	case value.TagTable:
		w.TableSet(owner, w.String(key), v)
	default:
		return
	}
	if at := slices.Index(x.keys, key); at >= 0 {
		x.items[at] = w.things[from]
	} else {
		x.keys, x.items = append(x.keys, key), append(x.items, w.things[from])
	}
}

func (w *world) remove(t *rapid.T) {
	i := anyRoot.Draw(t, "root")
	owner, x := w.roots[i], w.things[i]
	if len(x.items) == 0 || x.kind == value.TagForeign {
		return
	}
	if x.kind == value.TagArray {
		w.roots[i], w.things[i], x.items = w.Shift(owner), x.items[0], x.items[1:]
		return
	}
	at := rapid.IntRange(0, len(x.keys)-1).Draw(t, "entry")
	if x.kind == value.TagObject {
		w.RemoveProperty(owner, w.TextKey(value.TextOf(x.keys[at])))
	} else {
		w.TableDelete(owner, w.String(x.keys[at]))
	}
	x.keys, x.items = slices.Delete(x.keys, at, at+1), slices.Delete(x.items, at, at+1)
}

func (w *world) raise(t *rapid.T) {
	i := anyRoot.Draw(t, "root")
	w.pinned = append(w.pinned, pin{w.RaiseFloor(), w.roots[i], w.things[i]})
}

func (w *world) lower(t *rapid.T) {
	if last := len(w.pinned) - 1; last >= 0 {
		p, i := w.pinned[last], anyRoot.Draw(t, "root")
		w.LowerFloor(p.trigger)
		w.roots[i], w.things[i], w.pinned = p.value, p.thing, w.pinned[:last]
	}
}

// contents returns the keys and values in a container.
func (w *world) contents(v Value) (keys []string, items []Value) {
	switch v.Tag() {
	case value.TagArray:
		for i := range w.ArrayLength(v) {
			items = append(items, w.Element(v, i))
		}
	case value.TagObject:
		for _, key := range w.AppendKeys(nil, v) {
			p, _ := w.Find(v, key)
			if key.IsInt() {
				key = w.IntString(key.Int())
			}
			keys, items = append(keys, w.GoString(key)), append(items, w.Load(p))
		}
	case value.TagTable:
		for key, _, cursor, ok := w.TableNext(v, value.Zero); ok; key, _, cursor, ok = w.TableNext(v, cursor) {
			keys, items = append(keys, w.GoString(key)), append(items, w.TableGet(v, key))
		}
	case value.TagForeign:
		items = []Value{w.foreigns[v.Index()].data.(*box).held}
	}
	return keys, items
}

func (w *world) compare(v Value, x *thing, seen map[*thing]Value) error {
	if x.kind == value.TagNumber || x.kind == value.TagString {
		if v.IsNumber() && w.Float(v) == x.number && x.text == "" || v.IsString() && w.GoString(v) == x.text {
			return nil
		}
		return fmt.Errorf("%#x is not %+v", v, x)
	}
	if before, ok := seen[x]; ok && before == v {
		return nil
	} else if ok || v.Tag() != x.kind {
		return fmt.Errorf("%#x has lost its identity", v)
	}
	seen[x] = v
	keys, items := w.contents(v)
	if !slices.Equal(keys, x.keys) || len(items) != len(x.items) {
		return fmt.Errorf("%#x has %d items with keys %q, want %+v", v, len(items), keys, x)
	}
	for i := range items {
		if err := w.compare(items[i], x.items[i], seen); err != nil {
			return err
		}
	}
	return nil
}

func TestCollectionsChangeNothingThatCanBeReached(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{Heap: New(Options{Stress: true, Workers: 2})}
		w.AddRoots(func(v *Visitor) { v.VisitAll(w.roots[:]) })
		for i := range w.roots {
			w.roots[i], w.things[i] = w.NewArray(0), &thing{kind: value.TagArray}
		}
		operations := []func(*rapid.T){
			w.create, w.create, w.store, w.store, w.store, w.store, w.remove, w.raise, w.lower, w.lower,
			func(t *rapid.T) { w.Collect(rapid.IntRange(0, 9).Draw(t, "kind") == 9) },
			func(*rapid.T) { startCycleNow(w.Heap) },
		}
		for range 200 {
			operations[rapid.IntRange(0, len(operations)-1).Draw(t, "operation")](t)
		}
		seen := map[*thing]Value{}
		for i := range w.roots {
			if err := w.compare(w.roots[i], w.things[i], seen); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestCursorsSurviveAnyChangeToATable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := New(Options{})
		set, cursor := h.NewTable(SetTable), value.Zero
		var entries []int // the specification's list, where -1 is a deleted entry
		position := 0
		for range 300 {
			key := rapid.IntRange(0, 24).Draw(t, "key")
			switch at := slices.Index(entries, key); rapid.IntRange(0, 40).Draw(t, "operation") / 10 {
			case 0, 1:
				if h.TableSet(set, value.Int(key), value.Undefined); at < 0 {
					entries = append(entries, key)
				}
			case 2:
				if h.TableDelete(set, value.Int(key)) != (at >= 0) {
					t.Fatal("delete found the wrong thing")
				} else if at >= 0 {
					entries[at] = -1
				}
			case 3:
				want := value.Undefined
				for ; want == value.Undefined && position < len(entries); position++ {
					if entries[position] >= 0 {
						want = value.Int(entries[position])
					}
				}
				var got Value
				if got, _, cursor, _ = h.TableNext(set, cursor); got != want {
					t.Fatalf("next is %#x, want %#x", got, want)
				}
			default:
				h.TableClear(set)
				entries = slices.Repeat([]int{-1}, len(entries))
			}
		}
	})
}

func TestRopesReadAndSliceAsFlatStringsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := New(Options{})
		expected := []rune(strings.Repeat("a rope with \u0100 in it, ", 80))
		s := h.String(string(expected))
		for range 60 {
			from := rapid.IntRange(0, len(expected)).Draw(t, "from")
			to := min(from+rapid.IntRange(0, 3).Draw(t, "removed"), len(expected))
			inserted := anyKey.Draw(t, "inserted")
			s = h.Join(h.Join(h.Substring(s, 0, from), h.String(inserted)), h.Substring(s, to, len(expected)))
			expected = slices.Replace(expected, from, to, []rune(inserted)...)
			if i := rapid.IntRange(0, len(expected)-1).Draw(t, "index"); rune(h.CharCodeAt(s, i)) != expected[i] {
				t.Fatalf("unit %d is %#x, expected %#x", i, h.CharCodeAt(s, i), expected[i])
			}
		}
		if h.Text(s) != value.TextOf(string(expected)) {
			t.Fatalf("got %q, expected %q", h.Text(s), string(expected))
		}
	})
}
