package library

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic"
)

// This file is the whole jobs on small samples, as a program with variables would write them. Their
// twins in generated code are in cmd/library/testdata.

// Words is the variables that a job writes.
type Words struct {
	ID, Name, Email, Tag string
	Number               int64
	// Items is how many elements a built order has.
	Items int
}

// A job is dynpb's side of Generated.Build and Generated.Serve.
type job struct {
	build func(b *dynamic.Builder, w *Words)
	serve func(m *dynamic.Message, w *Words) (*dynamic.Builder, int, error)
}

var jobs = map[string]job{
	"order": {
		func(b *dynamic.Builder, w *Words) {
			b.SetField("id", w.ID).SetField("total_cents", w.Number).SetField("currency", "EUR")
			b.FieldBuilder("customer").SetField("name", w.Name).SetField("email", w.Email)
			for i := range w.Items {
				b.AddFieldBuilder("items").SetField("sku", w.Tag).SetField("count", i+1).SetField("cents", w.Number)
			}
			b.SetField(dynamic.At("labels", w.Tag), w.Name)
		},
		func(m *dynamic.Message, w *Words) (*dynamic.Builder, int, error) {
			sum, err := readFive(m, [4]any{"id", "currency", "customer.email", "items[0].sku"}, "total_cents")
			return m.ToBuilder().SetField("id", w.ID).SetField("total_cents", w.Number).SetField("customer.name", w.Name).
				AddRepeatedField("tags", w.Tag), sum, err
		},
	},
	"triton": {
		func(b *dynamic.Builder, w *Words) {
			b.SetField("name", w.ID).SetField("backend", "onnxruntime").SetField("max_batch_size", w.Number)
			b.AddFieldBuilder("input").SetField("name", w.Name).SetField("data_type", 9).AddRepeatedField("dims", w.Number)
			b.AddFieldBuilder("output").SetField("name", w.Tag).SetField("data_type", 11).AddRepeatedField("dims", 1, w.Number)
			b.FieldBuilder("dynamic_batching").SetField("max_queue_delay_microseconds", w.Number)
		},
		func(m *dynamic.Message, w *Words) (*dynamic.Builder, int, error) {
			sum, err := readFive(m, [4]any{"name", "backend", "default_model_filename", "input[0].name"}, "max_batch_size")
			return m.ToBuilder().SetField("name", w.ID).SetField("max_batch_size", w.Number).SetField("dynamic_batching.priority_levels", w.Number).
				AddRepeatedField("dynamic_batching.preferred_batch_size", w.Number), sum, err
		},
	},
	"kubernetes": {
		func(b *dynamic.Builder, w *Words) {
			b.SetField("name", w.Name).SetField("namespace", "shop").SetField("uid", w.ID).SetField("generation", w.Number)
			b.SetField("creationTimestamp.seconds", w.Number).AddRepeatedField("finalizers", w.Email)
			b.AddFieldBuilder("ownerReferences").SetField("kind", "ReplicaSet").SetField("name", w.Name).SetField("controller", true)
			b.SetField(dynamic.At("labels", w.Tag), w.Name)
		},
		func(m *dynamic.Message, w *Words) (*dynamic.Builder, int, error) {
			sum, err := readFive(m, [4]any{"name", "namespace", "uid", "ownerReferences[0].name"}, "generation")
			return m.ToBuilder().SetField("resourceVersion", w.ID).SetField("generation", w.Number).SetField("creationTimestamp.seconds", w.Number).
				AddRepeatedField("finalizers", w.Tag), sum, err
		},
	},
}

// readFive returns the sum of a number and of the lengths of four strings.
func readFive(m *dynamic.Message, texts [4]any, number any) (int, error) {
	sum, err := dynamic.Get[int](m, number)
	for i := 0; i < len(texts) && err == nil; i++ {
		var text string
		text, err = dynamic.Get[string](m, texts[i])
		sum += len(text)
	}
	return sum, err
}

func (in *input) words() (*Words, error) {
	w := &Words{ID: "ord-20240506-0002", Name: "Ada Lindqvist", Email: "ada@example.com", Tag: "SKU-001000", Number: 129900}
	if in.Package() != "order" {
		return w, nil
	}
	m, err := in.typ.Decode(dynamic.Binary, in.data)
	if err == nil {
		w.Items, err = m.Len("items")
	}
	return w, err
}

func (in *input) buildsBeside(marshal func(Message) ([]byte, error)) (contest, error) {
	w, err := in.words()
	build := jobs[in.Package()].build
	ours := func(a *answer) error {
		b := in.typ.NewBuilder()
		build(b, w)
		return encode(b, a)
	}
	theirs := func(a *answer) (err error) {
		a.output, err = marshal(in.generated.Build(w))
		return err
	}
	return contest{ours, []side{theirs}, in.sameMessage(in.typ.Descriptor(), nil)}, err
}

func buildGenerated(in *input) (contest, error) {
	return in.buildsBeside(func(m Message) ([]byte, error) { return proto.Marshal(m) })
}

func buildVT(in *input) (contest, error) { return in.buildsBeside(Message.MarshalVT) }

// servesBeside is the contest of one request. dynpb is lent the input if the peer aliases it too.
func (in *input) servesBeside(theirs func(w *Words) (int, []byte, error), options ...dynamic.Option) (contest, error) {
	w, err := in.words()
	serve := jobs[in.Package()].serve
	ourSide := func(a *answer) error {
		m, err := in.typ.Decode(dynamic.Binary, in.data, options...)
		if err != nil {
			return err
		}
		b, sum, err := serve(m, w)
		if a.number(uint64(sum)); err != nil {
			return err
		}
		return encode(b, a)
	}
	theirSide := func(a *answer) error {
		sum, output, err := theirs(w)
		a.number(uint64(sum))
		a.output = output
		return err
	}
	sameMessage := in.sameMessage(in.typ.Descriptor(), in.data)
	same := func(ours, theirs *answer) error {
		return errors.Join(sameValues(ours, theirs), sameMessage(ours, theirs))
	}
	return contest{ourSide, []side{theirSide}, same}, err
}

// serving is a request on the standard runtime.
func serving[M proto.Message](data []byte, empty func() M, serve func(M, *Words) int) func(*Words) (int, []byte, error) {
	return func(w *Words) (int, []byte, error) {
		m := empty()
		if err := proto.Unmarshal(data, m); err != nil {
			return 0, nil, err
		}
		sum := serve(m, w)
		output, err := proto.Marshal(m)
		return sum, output, err
	}
}

func serveGenerated(in *input) (contest, error) {
	return in.servesBeside(serving(in.data, in.generated.New, in.generated.Serve))
}

func serveLazy(in *input) (contest, error) {
	return in.servesBeside(serving(in.data, in.generated.NewLazy, in.generated.ServeLazy))
}

func serveVT(in *input) (contest, error) {
	return in.servesBeside(func(w *Words) (int, []byte, error) {
		m := in.generated.New()
		if err := m.UnmarshalVTUnsafe(in.data); err != nil {
			return 0, nil, err
		}
		sum := in.generated.Serve(m, w)
		output, err := m.MarshalVT()
		return sum, output, err
	}, dynamic.Lend())
}
