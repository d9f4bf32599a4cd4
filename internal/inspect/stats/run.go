// Package stats profiles messages: how often each path is set, and what its values are like.
//
// The input is cut into batches by its size alone. Each batch gets a profile of its own, on any core, and
// the profiles are merged in the order of the input. So the answer does not depend on the number of cores,
// not even in its estimates or in the last digit of a mean.
package stats

import (
	"iter"
	"runtime"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

const (
	batchSize = 512 << 10
	// taskSize is about the memory of a task, which counts towards the size of its batch.
	taskSize = 96
)

// Of profiles single values, and keeps none of them. It returns a node for each type among them.
func Of(values iter.Seq[*tree.Value]) []*Node {
	var r run
	for v := range values {
		r.add(v)
	}
	r.start()
	r.mergeUntil(0)
	r.total.merge(&r.total.root, &r.trunk.root)
	r.total.finish(&r.total.root)
	return r.total.root.Children
}

type run struct {
	// trunk has what lies outside the batches: the part of a large message around its lists.
	trunk, total profile
	filling      batch
	// running has the batches that have been started, oldest first.
	running []batch
}

// batch is the work for one core.
type batch struct {
	tasks []task
	// data holds copies of the tasks' values.
	data []byte
	done chan *profile
}

// task is a value, and the node of the trunk that says where it lies.
type task struct {
	at    *Node
	value tree.Value
}

func (r *run) add(v *tree.Value) {
	whole := tree.Value{Field: r.rootField(v.Field), Bits: v.Bits, Data: v.Bytes(), Depth: v.Depth}
	if n := r.trunk.child(&r.trunk.root, whole.Field); n != nil && !r.postpone(n, &whole) {
		r.trunk.add(n, &whole, r.postpone)
	}
}

// rootField returns the one field that stands for all the values of f's type, wherever they came from.
func (r *run) rootField(f *wire.Field) *wire.Field {
	switch {
	case f.Message != nil && f.Message.Desc != nil:
		return f.Message.Self
	case f.Class == wire.Message: // no schema declares it
		f = wire.Scalar(protoreflect.BytesKind)
	}
	for _, n := range r.trunk.root.Children {
		if g := n.Field; g.Kind == f.Kind && g.Enum == f.Enum && g.IsPayload() == f.IsPayload() && g.IsSecret() == f.IsSecret() {
			return g
		}
	}
	return f
}

// postpone puts a value in the batch, unless it is larger than one.
func (r *run) postpone(at *Node, v *tree.Value) bool {
	if len(v.Data) > batchSize {
		return false
	}
	b := &r.filling
	if len(b.data)+len(v.Data)+taskSize*len(b.tasks) > batchSize {
		r.start()
	}
	t := task{at, *v}
	b.data = append(b.data, v.Data...)
	t.value.Data = b.data[len(b.data)-len(v.Data):]
	b.tasks = append(b.tasks, t)
	return true
}

// start has the batch profiled in the background, once a core is free. The next reuses a finished one's memory.
func (r *run) start() {
	b, spare := r.filling, r.mergeUntil(runtime.GOMAXPROCS(0))
	b.done = make(chan *profile, 1)
	r.running, r.filling = append(r.running, b), batch{tasks: spare.tasks[:0], data: spare.data[:0]}
	go func() {
		p := new(profile)
		for i := range b.tasks {
			if n := p.twin(b.tasks[i].at); n != nil {
				p.add(n, &b.tasks[i].value, nil)
			}
		}
		b.done <- p
	}()
}

// mergeUntil merges batches until only so many are running, and returns the last that it has merged.
func (r *run) mergeUntil(left int) (last batch) {
	for len(r.running) > left {
		last, r.running = r.running[0], r.running[1:]
		r.total.merge(&r.total.root, &(<-last.done).root)
	}
	return last
}
