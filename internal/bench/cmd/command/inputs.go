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

	"google.golang.org/protobuf/encoding/protowire"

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
		writeFile(filepath.Join(b.inputs, "floats.pb"), writeFloats),
		writeFile(filepath.Join(b.inputs, "nameless.onnx"), func(w io.Writer) error { return b.writeNameless(ctx, w, model) }),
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

const floats = 10_000_000

// writeFloats writes an ONNX tensor whose float_data is noise around zero.
func writeFloats(w io.Writer) error {
	const floatData = 4
	data, noise := protowire.AppendTag(nil, floatData, protowire.BytesType), rand.New(rand.NewPCG(1, 2))
	data = protowire.AppendVarint(data, 4*floats)
	for range floats {
		data = protowire.AppendFixed32(data, math.Float32bits(noise.Float32()-0.5))
	}
	_, err := w.Write(data)
	return err
}

func (b bench) decodeModel(ctx context.Context, model []byte) (*dynamic.Message, error) {
	reg, err := registry.Load(ctx, filepath.Join(b.corpus, "onnx/proto"))
	if err != nil {
		return nil, err
	}
	typ, err := reg.Type("onnx.ModelProto")
	if err != nil {
		return nil, err
	}
	return typ.Decode(dynamic.Binary, model)
}

// writeNameless writes nodes.onnx without its names.
func (b bench) writeNameless(ctx context.Context, w io.Writer, model []byte) error {
	m, err := b.decodeModel(ctx, model)
	if err == nil {
		m, err = m.ToBuilder().ClearField("..name").Build()
	}
	if err == nil {
		model, err = m.Encode(dynamic.Binary)
	}
	if err != nil {
		return err
	}
	return growModel(w, model, 100)
}

// writeWeights writes the model with tensors of noise added.
func (b bench) writeWeights(ctx context.Context, w io.Writer, model []byte) error {
	const tensors, floats = 64, 2 << 20
	m, err := b.decodeModel(ctx, model)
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
	m, err = builder.Build()
	if err == nil {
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
