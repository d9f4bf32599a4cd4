package library

// This file has the messages of the jobs in requests.go as Go structs.

type (
	orderStruct struct {
		ID         string
		TotalCents int64
		Currency   string
		Customer   struct{ Name, Email string }
		Items      []itemStruct
		Labels     map[string]string
	}
	itemStruct struct {
		SKU          string
		Count, Cents int64
	}

	tritonStruct struct {
		Name, Backend   string
		MaxBatchSize    int64
		Input, Output   []tensorStruct
		DynamicBatching struct{ MaxQueueDelayMicroseconds int64 }
	}
	tensorStruct struct {
		Name     string
		DataType int
		Dims     []int64
	}

	kubernetesStruct struct {
		Name, Namespace, UID string
		Generation           int64
		CreationTimestamp    struct{ Seconds int64 }
		Finalizers           []string
		OwnerReferences      []ownerStruct
		Labels               map[string]string
	}
	ownerStruct struct {
		Kind, Name string
		Controller bool
	}
)

// structOf returns a pointer to a struct with what the sample's job builds.
func (in *input) structOf(w *Words) any {
	labels := map[string]string{w.Tag: w.Name}
	switch in.Package() {
	case "order":
		s := &orderStruct{ID: w.ID, TotalCents: w.Number, Currency: "EUR", Labels: labels}
		s.Customer.Name, s.Customer.Email = w.Name, w.Email
		for i := range w.Items {
			s.Items = append(s.Items, itemStruct{w.Tag, int64(i + 1), w.Number})
		}
		return s
	case "triton":
		s := &tritonStruct{Name: w.ID, Backend: "onnxruntime", MaxBatchSize: w.Number}
		s.Input, s.Output = []tensorStruct{{w.Name, 9, []int64{w.Number}}}, []tensorStruct{{w.Tag, 11, []int64{1, w.Number}}}
		s.DynamicBatching.MaxQueueDelayMicroseconds = w.Number
		return s
	}
	s := &kubernetesStruct{Name: w.Name, Namespace: "shop", UID: w.ID, Generation: w.Number, Finalizers: []string{w.Email}, Labels: labels}
	s.CreationTimestamp.Seconds, s.OwnerReferences = w.Number, []ownerStruct{{"ReplicaSet", w.Name, true}}
	return s
}

// fromStruct has the peer make the same message with a call for each field.
func fromStruct(in *input) (contest, error) {
	w, err := in.words()
	if err != nil {
		return contest{}, err
	}
	value, build := in.structOf(w), jobs[in.Package()].build
	ours := func(a *answer) error { return encode(in.typ.NewBuilder().SetField(".", value), a) }
	theirs := func(a *answer) error {
		b := in.typ.NewBuilder()
		build(b, w)
		return encode(b, a)
	}
	return contest{ours, []side{theirs}, in.sameMessage(in.typ.Descriptor(), nil)}, nil
}
