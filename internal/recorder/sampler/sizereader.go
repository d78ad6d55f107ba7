package sampler

import "cmp"

// A SizeReader recovers the sizes of single samples, where it is already known
// roughly which sizes to expect.
type SizeReader struct {
	Interval int64

	expected map[int64]int64
	sizer    sizer
}

// NewSizeReader chooses an interval, up to twice the target, that tells
// the expected sizes apart best. Expected holds the bytes of each size.
func NewSizeReader(target int64, heapNumberSize int64, expected map[int64]int64) *SizeReader {
	align := alignment(heapNumberSize)
	z := &SizeReader{Interval: Census, expected: expected}
	least := int64(-1)
	for interval := target; target >= MinInterval && interval <= min(2*target, target+1000); interval++ {
		if confused := confusedBytes(interval, align, expected); least < 0 || confused < least {
			z.Interval, least = interval, confused
		}
	}
	z.sizer = sizer{interval: z.Interval, align: align, candidates: map[int64][]int64{}}
	return z
}

// confusedBytes adds up the small sizes that would be taken for a likelier one.
func confusedBytes(interval, align int64, expected map[int64]int64) (confused int64) {
	likeliest := map[int64]int64{}
	var all int64
	for _, bytes := range expected {
		all += bytes
	}
	for size := 2 * align; size <= 2*smallSize; size += align {
		report, bytes := scaled(size, 1, interval), expected[size]+1+all/(size*size/16) // the smaller, the likelier to turn up
		confused += min(bytes, likeliest[report])
		likeliest[report] = max(bytes, likeliest[report])
	}
	return confused
}

// Read returns a function that gives the true size of each of a profile's samples, and
// how many allocations it stands for.
func (z *SizeReader) Read(p *Profile) func(RawSample) (size int64, count float64) {
	type key struct {
		node     int
		reported int64
	}
	sizes, groups := map[key]int64{}, groupSamples(p.Samples)
	var visit func(*Node)
	visit = func(node *Node) {
		z.sizer.resolve(groups[node.ID], node.SelfSize)
		for _, g := range groups[node.ID] {
			sizes[key{node.ID, g.reported}] = z.likeliest(g)
		}
		for _, child := range node.Children {
			visit(child)
		}
	}
	if p.Head != nil {
		visit(p.Head)
	}
	return func(sample RawSample) (int64, float64) {
		size := cmp.Or(sizes[key{sample.NodeID, int64(sample.Size)}], int64(sample.Size))
		if z.Interval == Census {
			return size, 1
		}
		return size, weight(size, z.Interval)
	}
}

func (z *SizeReader) likeliest(g sizeGroup) int64 {
	size := g.size
	for _, candidate := range g.candidates {
		if size == 0 || z.expected[candidate] > z.expected[size] {
			size = candidate
		}
	}
	return size
}
