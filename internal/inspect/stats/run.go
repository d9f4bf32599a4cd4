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
	// tasks is the batch that is being filled, and data holds copies of its values.
	tasks []task
	data  []byte
	// running has the result of each batch that has been started, oldest first.
	running []chan *profile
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
	if len(r.data)+len(v.Data)+taskSize*len(r.tasks) > batchSize {
		r.start()
	}
	t := task{at, *v}
	r.data = append(r.data, v.Data...)
	t.value.Data = r.data[len(r.data)-len(v.Data):]
	r.tasks = append(r.tasks, t)
	return true
}

// start has the batch profiled in the background, once a core is free.
func (r *run) start() {
	r.mergeUntil(runtime.GOMAXPROCS(0))
	tasks, done := r.tasks, make(chan *profile, 1)
	r.running = append(r.running, done)
	r.tasks, r.data = make([]task, 0, len(tasks)), make([]byte, 0, cap(r.data))
	go func() {
		p := new(profile)
		for i := range tasks {
			if n := p.twin(tasks[i].at); n != nil {
				p.add(n, &tasks[i].value, nil)
			}
		}
		done <- p
	}()
}

func (r *run) mergeUntil(left int) {
	for len(r.running) > left {
		r.total.merge(&r.total.root, &(<-r.running[0]).root)
		r.running = r.running[1:]
	}
}
