package engine_test

import (
	"context"
	"fmt"
	"log"

	"gcprof/engine"
)

func Example() {
	e := engine.New(engine.Options{})
	e.Define("cells", func([]any) (any, error) { return 1000, nil })

	stop := e.CountAllocations()
	var total float64
	err := e.Eval(context.Background(), "rain.js", `
		const rain = new Float64Array(cells()).fill(0.25);
		const rainAt = (i) => rain[i];
		function soak() {
			let total = 0;
			for (let i = 0; i < rain.length; i++) total += rainAt(i);
			return total;
		}
		soak();
	`, &total)
	if err != nil {
		log.Fatal(err)
	}

	largest := stop()[0]
	fmt.Println("total:", total)
	fmt.Printf("%d × %s, %s, in %s at line %d\n", largest.Count, largest.Kind, largest.Fate, largest.Stack[0].Function, largest.Stack[0].Line)
	// Output:
	// total: 250
	// 1000 × HeapNumber, died young, in rainAt at line 3
}
