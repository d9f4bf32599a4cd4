package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/registry"
)

// makeInputs grows files of the corpus into the large inputs, the same on every run.
func (b bench) makeInputs(ctx context.Context) error {
	model, err := os.ReadFile(filepath.Join(b.corpus, "onnx/data/light_densenet121.onnx"))
	if err != nil {
		return err
	}
	return errors.Join(
		writeFile(filepath.Join(b.inputs, "nodes.onnx"), func(w io.Writer) error { return growModel(w, model, 100) }),
		writeFile(filepath.Join(b.inputs, "weights.onnx"), func(w io.Writer) error { return b.writeWeights(ctx, w, model) }),
		writeFile(filepath.Join(b.inputs, "examples.tfrecord"), b.writeExamples),
	)
}

// writeFile syncs, which keeps the writing to disk out of the timed runs.
func writeFile(name string, write func(io.Writer) error) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

// writeWeights writes the model with tensors of noise added.
func (b bench) writeWeights(ctx context.Context, w io.Writer, model []byte) error {
	const tensors, floats = 64, 2 << 20
	reg, err := registry.Load(ctx, filepath.Join(b.corpus, "onnx/proto"))
	if err != nil {
		return err
	}
	typ, err := reg.Type("onnx.ModelProto")
	if err != nil {
		return err
	}
	m, err := typ.Decode(dynamic.Binary, model)
	if err != nil {
		return err
	}
	builder, noise, data := m.ToBuilder(), rand.NewChaCha8([32]byte{}), make([]byte, 4*floats)
	for i := range tensors {
		_, _ = noise.Read(data) // it cannot fail
		builder.AddRepeatedField("graph.initializer", map[string]any{
			"name": "w" + strconv.Itoa(i), "dims": []int{floats}, "data_type": 1, "raw_data": data,
		})
	}
	if m, err = builder.Build(); err == nil {
		_, err = m.WriteTo(w)
	}
	return err
}

func (b bench) writeExamples(w io.Writer) error {
	const size = 100e6
	file, err := os.Open(filepath.Join(b.corpus, "tensorflow/data/chicago_taxi_examples.tfrecord.gz"))
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read from
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	records, err := io.ReadAll(unpacked)
	if err != nil {
		return err
	}
	return repeat(w, records, int(math.Round(size/float64(len(records)))))
}
