package engine

import (
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// This file is the part of node:v8 that measures a heap. Sizes and pauses are the engine's own. Three more
// statistics only ever grow, and are the same on every run: gcprof_allocated (bytes as V8 would weigh them),
// gcprof_offheap (bytes of ArrayBuffer storage) and gcprof_work (calls and loop iterations). The first two
// count from the first reading.

// classGCProfiler's slot holds where in the log it started, or undefined while it is stopped.
var classGCProfiler = heap.NewClass("GCProfiler", 32)

var gcProfilerPrototype = ecmascript.NewIntrinsic()

// gcLog notes collections while any GCProfiler runs.
type gcLog struct {
	running     int
	collections []heap.Collection
}

func collectGarbage(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
	a.Collect(true)
	return value.Undefined
}

func newV8Module(a *ecmascript.Agent) value.Value {
	log := &gcLog{}
	a.OnCollect = func(c heap.Collection) {
		if log.running > 0 {
			log.collections = append(log.collections, c)
		}
	}
	constructor := a.NewConstructor("GCProfiler", 0, func(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
		return a.NewInstance(classGCProfiler, a.Intrinsic(gcProfilerPrototype), value.Undefined)
	})
	prototype := a.Build(a.Intrinsic(gcProfilerPrototype))
	a.Put(constructor, heap.KeyPrototype, prototype.Object, 0)
	prototype.Value("constructor", constructor)
	prototype.Method("start", 0, log.start)
	prototype.Method("stop", 0, log.stop)
	return newRecord(a,
		field{"getHeapStatistics", a.NewFunction("getHeapStatistics", 0, getHeapStatistics)},
		field{"GCProfiler", constructor},
	)
}

type field struct {
	name  string
	value value.Value
}

func newRecord(a *ecmascript.Agent, fields ...field) value.Value {
	o := a.NewObject(a.Intrinsic(ecmascript.ObjectPrototype), len(fields))
	for _, f := range fields {
		a.AddProperty(o, a.Key(f.name), f.value, heap.Plain)
	}
	return o
}

func getHeapStatistics(a *ecmascript.Agent, _ ecmascript.Call) value.Value {
	a.Profiling = true
	a.Silence++ // so that a reading leaves the figures as they were
	defer func() { a.Silence-- }()
	size, external := a.Size(), a.BufferBytes()
	return newRecord(a,
		field{"total_heap_size", value.Int(size - external)},
		field{"used_heap_size", value.Int(size - external)},
		field{"heap_size_limit", value.Int(a.Limit())},
		field{"external_memory", value.Int(external)},
		field{"gcprof_allocated", value.Int(a.Weight())},
		field{"gcprof_offheap", value.Int(a.OffHeap())},
		field{"gcprof_work", value.Int(a.Work())},
	)
}

func (log *gcLog) start(a *ecmascript.Agent, c ecmascript.Call) value.Value {
	if a.ClassOf(c.This) != classGCProfiler {
		return a.TypeError("Receiver must be an instance of class GCProfiler")
	}
	if a.Internal(c.This, 0) == value.Undefined {
		a.SetInternal(c.This, 0, value.Int(len(log.collections)))
		log.running++
	}
	return value.Undefined
}

func (log *gcLog) stop(a *ecmascript.Agent, c ecmascript.Call) value.Value {
	if a.ClassOf(c.This) != classGCProfiler {
		return a.TypeError("Receiver must be an instance of class GCProfiler")
	}
	first := a.Internal(c.This, 0)
	if first == value.Undefined {
		return value.Undefined
	}
	statistics := a.ArrayOf()
	for _, collection := range log.collections[first.Int():] {
		a.Push(statistics, describeCollection(a, collection))
	}
	a.SetInternal(c.This, 0, value.Undefined)
	if log.running--; log.running == 0 {
		log.collections = log.collections[:0]
	}
	return newRecord(a, field{"version", value.Int(1)}, field{"statistics", statistics})
}

func describeCollection(a *ecmascript.Agent, c heap.Collection) value.Value {
	kind := "Scavenge"
	if c.Major {
		kind = "MarkSweepCompact"
	}
	sized := func(bytes int) value.Value {
		return newRecord(a, field{"heapStatistics", newRecord(a, field{"usedHeapSize", value.Int(bytes)})})
	}
	return newRecord(a,
		field{"gcType", a.Key(kind)},
		field{"beforeGC", sized(c.Before)},
		field{"cost", a.Number(c.Pause.Seconds() * 1e6)},
		field{"afterGC", sized(c.After)},
	)
}
